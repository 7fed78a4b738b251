# `make bench` measures every case; `make bench ONLY='amd kineto'` those whose name holds a word.
.PHONY: bench
bench: $(BUILD)/gpuanalyze
	@python3 -B tests/bench/bench.py --program $< --inputs $(BUILD)/bench $(BENCH_FLAGS) $(ONLY)
