#!/bin/sh
# Prints the C source that defines embedded_files (see embedded.h) for the given files.
set -eu

echo '#include "base/embedded.h"'
number=0
for path; do
    number=$((number + 1))
    printf '__asm__(".pushsection .rodata\\nembedded_%d: .incbin \\"%s\\"\\n.byte 0\\n.popsection");\n' \
        "$number" "$path"
    printf '__attribute__((visibility("hidden"))) extern const char embedded_%d[];\n' "$number"
done
echo 'const struct embedded_file embedded_files[] = {'
number=0
for path; do
    number=$((number + 1))
    printf '    {"%s", embedded_%d, %d},\n' "$path" "$number" "$(wc -c <"$path")"
done
echo '};'
echo "const size_t embedded_file_count = $number;"
