#!/bin/sh
# Runs cmocka programs side by side, shows the output of those that fail, and prints the totals.
# Each program's output stays in PROGRAM.log.
set -u

if [ $# -eq 0 ]; then
    echo 'No test matches.' >&2
    exit 1
fi

# A test that runs make inherits the variables of this build, but not its pool of jobs.
MAKEFLAGS=$(printf '%s\n' "${MAKEFLAGS:-}" | sed 's/ --jobserver-[^ ]*//')

echo "Running $# test program$([ $# -eq 1 ] || echo s)"
# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" \
    sh -c '"$0" >"$0.log" 2>&1 </dev/null; echo "exit status $?" >>"$0.log"'

# The number in cmocka's closing line for this outcome, summed over the program's groups.
count() {
    awk -v outcome="$1" '$2 == outcome && $5 ~ /^test\(s\)/ { n += $4 } END { print n + 0 }' "$log"
}

passed=0 failed=0 skipped=0
for program; do
    log=$program.log
    passed=$((passed + $(grep -ac '^\[       OK \]' "$log")))
    skips=$(count SKIPPED)
    skipped=$((skipped + skips))
    [ "$skips" -eq 0 ] || echo "$program: $skips skipped; $(grep -a -m 1 '^needs ' "$log")"
    if ! tail -n 1 "$log" | grep -aq 'exit status 0$'; then
        echo "FAILED: $program"
        grep -av -e '^\[ RUN      \]' -e '^\[       OK \]' "$log"
        # A crash or a sanitizer's report leaves no count.
        failures=$(count FAILED)
        failed=$((failed + (failures > 0 ? failures : 1)))
    fi
done
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed -eq 0 ]
