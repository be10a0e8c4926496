/* Where gsub's own files are. Those that it ships are found from the running binary, so an
 * installed tree may be moved. */
#ifndef GSUB_UTIL_PLACES_H
#define GSUB_UTIL_PLACES_H

/* The real path of the running binary. */
const char *places_self(void);

/* A shipped data file or folder: under share/gsub when installed, etc in a checkout. */
const char *places_data(const char *name);

/* A loadable module: under lib/gsub when installed, beside the binary in a checkout. */
const char *places_module(const char *name);

/* The administrators' folder. No variable moves it, since only they may waive site policy. */
const char *places_system(void);

/* gsub's folder among the user's XDG folders, or NULL without a home. It may not exist yet. */
const char *places_config(void);
const char *places_cache(void);
const char *places_state(void);

#endif
