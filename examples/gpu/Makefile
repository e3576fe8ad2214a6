# make bench-cuda, or make bench-hip. Then: regress compare --program ./bench-cuda --param cache=hot,cold
FLAGS = -std=c++17 -O2 $(shell pkg-config --cflags regress)

bench-cuda: bench.cu
	nvcc $(FLAGS) $(CUDA_FLAGS) $< -o $@

bench-hip: bench.cu
	hipcc $(FLAGS) $(HIP_FLAGS) -x hip $< -o $@
