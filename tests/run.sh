#!/bin/sh
# Runs cmocka programs, shows the output of those that fail, and prints the totals.
set -u

passed=0 failed=0 skipped=0
for program; do
    output=$("$program" 2>&1 </dev/null)
    status=$?
    passed=$((passed + $(echo "$output" | grep -c '^\[       OK \]')))
    skips=$(echo "$output" | sed -n 's/^\[  SKIPPED \] \([0-9]*\) test.*/\1/p')
    if [ -n "$skips" ]; then
        echo "$program: $skips skipped; $(echo "$output" | grep -m 1 '^needs ')"
        skipped=$((skipped + skips))
    fi
    if [ $status -ne 0 ]; then
        echo "FAILED: $program"
        echo "$output" | grep -v -e '^\[ RUN      \]' -e '^\[       OK \]'
        failed=$((failed + 1))
    fi
done
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed -eq 0 ]
