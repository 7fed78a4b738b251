#!/bin/sh
# Prints the package's Maintainer field, from the variables that Debian's own tools read.
set -eu

name=${DEBFULLNAME:-The gpuanalyze authors}
case ${DEBEMAIL:-} in
'')
    echo 'warning: the package has no maintainer address; set DEBFULLNAME and DEBEMAIL' >&2
    echo "$name"
    ;;
*' <'*'>') echo "${DEBFULLNAME:-${DEBEMAIL% <*}} <${DEBEMAIL##*<}" ;;
*) echo "$name <$DEBEMAIL>" ;;
esac
