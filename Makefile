# make            build/gpuanalyze and the library      make demo     analyse a bundled capture
# make check      the tests                             make deps     install missing packages
# make install    into PREFIX, below DESTDIR            make lint     format and static checks
VERSION := 0.1.0
BUILD   ?= build
PREFIX  ?= /usr/local
CFLAGS  ?= -O2 -g

ifeq ($(origin CC),default)
CC := gcc
endif
# `make deps check` must install before it builds, even with -j.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DPCRE2_CODE_UNIT_WIDTH=8 -DGPUANALYZE_VERSION='"$(VERSION)"' \
            -Isrc -Iinclude
COMPILE   = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fno-math-errno -pthread \
            $(CPPFLAGS) $(CFLAGS) -MMD -MP
LIBRARIES := -lsqlite3 -lcsv -lcjson -lpcre2-8 -lz -lzstd -lsupc++ -lm -pthread

SOURCES         := $(sort $(shell find src -name '*.c'))
CLI_OBJECTS     := $(patsubst %.c,$(BUILD)/%.o,$(filter src/cli/%,$(SOURCES)))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/%,$(SOURCES))) \
                   $(BUILD)/embedded_files.o
EMBEDDED        := $(sort $(shell find rules -name '*.rules') $(wildcard schemas/*.sql schemas/*.tables) \
                   $(wildcard $(addprefix src/report/page/*.,html css js)))

.PHONY: all clean deps always
.DELETE_ON_ERROR:
all: $(BUILD)/gpuanalyze

deps:
	@.ci/deps.sh install

$(BUILD)/dependencies-found:
	@CC='$(CC)' .ci/deps.sh verify
	@mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c | $(BUILD)/dependencies-found
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# The list changes when a file is removed, which no time stamp shows.
$(BUILD)/embedded_files.list: always | $(BUILD)/dependencies-found
	@echo '$(EMBEDDED)' | cmp -s - $@ || echo '$(EMBEDDED)' >$@

$(BUILD)/embedded_files.o: $(EMBEDDED) $(BUILD)/embedded_files.list src/base/embed.sh
	@src/base/embed.sh $(EMBEDDED) >$(@:.o=.c)
	CCACHE_DISABLE=1 $(COMPILE) -c $(@:.o=.c) -o $@

# Every symbol of the library, for the program and the tests.
$(BUILD)/internal.a: $(LIBRARY_OBJECTS)
	@rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/gpuanalyze: $(CLI_OBJECTS) $(BUILD)/internal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard src/*/*.mk tests/*.mk tests/*/*.mk .ci/*.mk))
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
