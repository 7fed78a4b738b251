# `make fuzz` runs each target for FUZZ_SECONDS under libFuzzer, ASan and UBSan; `make fuzz-amd`
# runs one. A target is a directory of tests/fuzz/seeds. What it learns, and any input that breaks
# it, stays in $(BUILD)/fuzz. `make check` replays the seeds and tests/fuzz/findings.
FUZZ_SECONDS ?= 600
FUZZ_CC      ?= clang
FUZZ_TARGETS := $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/target*.c))
FUZZER       := $(BUILD)/fuzz/fuzzer

$(BUILD)/tests/fuzz/test_replay: $(FUZZ_OBJECTS)
$(BUILD)/tests/fuzz/test_replay: LIBRARIES := $(BUILD)/support.a $(BUILD)/internal.a $(LIBRARIES)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzzer.o $(BUILD)/tests/fuzz/mutator.o $(FUZZ_OBJECTS) \
                 $(BUILD)/support.a $(BUILD)/internal.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ -lcmocka $(LIBRARIES) -o $@

.PHONY: fuzz fuzzer
fuzzer:
	$(MAKE) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(FUZZER)

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzz-%: fuzzer
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	FUZZ_TARGET=$* $(FUZZER) -max_total_time=$(FUZZ_SECONDS) -timeout=30 -print_final_stats=1 \
	    -artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/corpus/$* tests/fuzz/seeds/$*
