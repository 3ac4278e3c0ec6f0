#!/usr/bin/env bash
# For `git bisect run`, in a driver's checkout:
#
#   git bisect start BAD GOOD
#   export OCL_ICD_VENDORS=$PWD/build/ocl-vendors
#   git bisect run /path/to/bisect.sh /path/to/min.clcase ninja -C build
#
# The arguments are the case, then the command that builds the driver.
set -u
case_file=$1
shift

"$@" || exit 125 # this commit does not build: skip it
clstress replay "$case_file"
case $? in
  0) exit 0 ;;   # good
  1) exit 1 ;;   # bad
  3) exit 125 ;; # the driver does not start, or cannot run the case: skip
  *) exit 255 ;; # the case file or the command is wrong: stop bisecting
esac
