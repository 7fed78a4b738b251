# Each tests/**/test_*.c is one cmocka program, run from the top of the source tree.
# `make check ONLY=perfetto` runs those whose path holds that word.
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c' -path '*$(ONLY)*'))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
SANITIZE := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

$(BUILD)/tests/%.o: LANGUAGE += -Itests

$(BUILD)/support.a: $(SUPPORT_OBJECTS)
	@rm -f $@ && $(AR) rcsT $@ $^

$(TEST_PROGRAMS): %: %.o $(BUILD)/support.a $(BUILD)/internal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBRARIES) -o $@

.PHONY: check check-sanitized
check: $(BUILD)/gpuanalyze $(TEST_PROGRAMS)
	@GPUANALYZE=$(abspath $(BUILD)/gpuanalyze) tests/run.sh $(TEST_PROGRAMS)

check-sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' check
