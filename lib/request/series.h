/* The Slurm series that gsub was built against, written as 2411 for 24.11. A difference between
 * series is a plain `if (SINCE(2311))` wherever it can be, so that every build compiles it. */
#ifndef GSUB_REQUEST_SERIES_H
#define GSUB_REQUEST_SERIES_H

#define SINCE(series) (GSUB_SLURM_SERIES >= (series))

/* The series whose sbatch gsub can stand in for. On any other it hands over. */
#define SERIES_IS_KNOWN (SINCE(2205) && !SINCE(2606))

#endif
