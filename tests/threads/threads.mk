# The tests of the threaded paths, under ThreadSanitizer.
.PHONY: check-threads
check-threads:
	$(MAKE) BUILD=$(BUILD)/thread-sanitized CFLAGS='-O1 -g -fsanitize=thread' ONLY=threads check
