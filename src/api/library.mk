# libgpuanalyze, the shell completions, and installing.
BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR    ?= $(PREFIX)/share
MANDIR     ?= $(DATADIR)/man
OBJCOPY    ?= objcopy

# The number changes when a program built against an older header would break.
SONAME      := libgpuanalyze.so.0
LIBRARY     := $(BUILD)/libgpuanalyze.a $(BUILD)/$(SONAME) $(BUILD)/libgpuanalyze.so
COMPLETIONS := $(BUILD)/completion/bash $(BUILD)/completion/zsh
SCHEMAS     := $(wildcard schemas/*.json schemas/*.sql)
MANUALS     := $(wildcard man/*.1 man/*.5)

all: $(LIBRARY) $(COMPLETIONS)
$(BUILD)/tests/api/test_install: | $(LIBRARY) $(COMPLETIONS)

# One object, so that its internal names can be made local and cannot clash with a program's.
$(BUILD)/libgpuanalyze.o: $(LIBRARY_OBJECTS)
	$(LD) -r $^ -o $@
	$(OBJCOPY) --localize-hidden $@

$(BUILD)/libgpuanalyze.a: $(BUILD)/libgpuanalyze.o
	@rm -f $@ && $(AR) rcs $@ $<

$(BUILD)/$(SONAME): $(BUILD)/libgpuanalyze.o src/api/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) \
	    -Wl,--version-script=src/api/exports.map $< $(LIBRARIES) -o $@

$(BUILD)/libgpuanalyze.so: | $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/completion/%: src/cli/completion/%.awk src/cli/completion/tables.awk \
                       src/cli/completion/tables.in src/cli/commands.def src/cli/options.def \
                       src/report/writers.def
	@mkdir -p $(@D)
	$(CC) -E -P -Isrc -x c src/cli/completion/tables.in -o $@.tables
	awk -f src/cli/completion/tables.awk -f $< $@.tables >$@

PC_FILE   = $(DESTDIR)$(LIBDIR)/pkgconfig/gpuanalyze.pc
BASH_FILE = $(DESTDIR)$(DATADIR)/bash-completion/completions/gpuanalyze
ZSH_FILE  = $(DESTDIR)$(DATADIR)/zsh/site-functions/_gpuanalyze
SCHEMADIR = $(DESTDIR)$(DATADIR)/gpuanalyze/schemas
installed_manual = '$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $1))/$(notdir $1)'

.PHONY: install uninstall
install: all
	install -D -m 755 $(BUILD)/gpuanalyze '$(DESTDIR)$(BINDIR)/gpuanalyze'
	install -D -m 644 include/gpuanalyze.h '$(DESTDIR)$(INCLUDEDIR)/gpuanalyze.h'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libgpuanalyze.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libgpuanalyze.so'
	install -D -m 644 src/api/gpuanalyze.pc.in '$(PC_FILE)'
	sed -i -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
	    -e 's|@VERSION@|$(VERSION)|; s|@LIBRARIES@|$(LIBRARIES)|' '$(PC_FILE)'
	install -D -m 644 -t '$(SCHEMADIR)' $(SCHEMAS)
	$(foreach page,$(MANUALS),install -D -m 644 $(page) $(call installed_manual,$(page)) &&) true
	install -D -m 644 $(BUILD)/completion/bash '$(BASH_FILE)'
	install -D -m 644 $(BUILD)/completion/zsh '$(ZSH_FILE)'

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/gpuanalyze' '$(DESTDIR)$(INCLUDEDIR)/gpuanalyze.h' \
	    $(foreach file,$(notdir $(LIBRARY)),'$(DESTDIR)$(LIBDIR)/$(file)') \
	    $(foreach file,$(notdir $(SCHEMAS)),'$(SCHEMADIR)/$(file)') \
	    $(foreach page,$(MANUALS),$(call installed_manual,$(page))) \
	    '$(PC_FILE)' '$(BASH_FILE)' '$(ZSH_FILE)'
	@rmdir '$(SCHEMADIR)' '$(DESTDIR)$(DATADIR)/gpuanalyze' 2>/dev/null || true
