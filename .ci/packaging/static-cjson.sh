#!/bin/sh
# Builds DIRECTORY/libcjson.a, which Debian does not ship, from Debian's source package.
# A private copy of the machine's apt sources fetches it, so this needs no root and no deb-src line.
set -eu

mkdir -p "$1"
out=$(realpath "$1")
work=$out/cjson
rm -rf "$work"
mkdir -p "$work/sources" "$work/lists/partial" "$work/cache"
cd "$work"

for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources; do
    [ ! -f "$list" ] ||
        sed '/^deb-src/d; s/^deb[[:space:]]/deb-src /; s/^Types:.*/Types: deb-src/' "$list" \
            >"sources/${list##*/}"
done
cat >apt.conf <<END
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "$work/sources";
Dir::State::Lists "$work/lists";
Dir::Cache "$work/cache";
APT::Sandbox::User "$(id -un)";
#clear APT::Update;
END

# Other vendors' repositories often have no sources, so only the second command must succeed.
apt-get -c apt.conf -qq update >log 2>&1 || true
if ! apt-get -c apt.conf -qq source cjson >>log 2>&1; then
    cat log >&2
    echo "Cannot fetch the source package cjson with this machine's apt sources." >&2
    exit 1
fi
rm -rf lists cache

$CC -O2 -DENABLE_LOCALES -c cjson-*/cJSON.c -o cJSON.o
$AR rcs "$out/libcjson.a" cJSON.o
