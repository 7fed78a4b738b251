#!/bin/sh
# Finds what the build and the tests need.
#   verify              name each missing library and its package, and fail
#   install             install the missing Debian packages
#   install PACKAGE...  the same for these packages
set -eu

# header:package
libraries='sqlite3.h:libsqlite3-dev csv.h:libcsv-dev cjson/cJSON.h:libcjson-dev pcre2.h:libpcre2-dev
zlib.h:zlib1g-dev zstd.h:libzstd-dev'
tools='gcc g++ binutils libc6-dev libcmocka-dev pkgconf python3 python3-jsonschema jq sqlite3 zstd'

verify() {
    missing=''
    for library in $libraries; do
        if ! echo "#include <${library%:*}>" |
            ${CC:-gcc} -DPCRE2_CODE_UNIT_WIDTH=8 -E -x c - >/dev/null 2>&1; then
            echo "missing: <${library%:*}>, from the Debian package ${library#*:}" >&2
            missing=yes
        fi
    done
    if [ ! -f "$(${CC:-gcc} -print-file-name=libsupc++.a 2>/dev/null)" ]; then
        echo 'missing: libsupc++.a (the C++ name demangler), from the Debian package g++' >&2
        missing=yes
    fi
    if [ -n "$missing" ]; then
        echo 'On Debian or Ubuntu, "make deps" installs what is missing.' >&2
        exit 1
    fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here. Install your system's equivalents of: $*" >&2
        exit 1
    fi
    missing=''
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    if [ -z "$missing" ]; then
        echo 'All packages are already installed.'
        return
    fi
    as_root=''
    [ "$(id -u)" = 0 ] || as_root=sudo
    echo "Installing with ${as_root:+sudo }apt-get:$missing"
    $as_root apt-get update -qq
    # shellcheck disable=SC2086 # one word for each package
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

action=$1
shift
if [ "$action" = verify ]; then
    verify
elif [ $# -gt 0 ]; then
    install_packages "$@"
else
    # shellcheck disable=SC2046,SC2086 # one word for each package
    install_packages $tools $(for library in $libraries; do echo "${library#*:}"; done)
fi
