/* The last result of detection on this host, in the user's cache folder. Looking at each profile's
 * dates costs far less than reading it, above all on NFS. */
#ifndef GSUB_SITE_DETECTED_H
#define GSUB_SITE_DETECTED_H

#include "site/folders.h"

/* As detect_site(), whose answer it gives for as long as no profile is added, changed or removed.
 * The user can write that cache, so nothing that binds them may rest on this. */
bool detected_site(const struct profile_folders *folders, const char *cluster, const char *host,
                   const char **name, struct diag *error);

#endif
