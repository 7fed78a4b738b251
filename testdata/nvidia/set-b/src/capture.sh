#!/bin/sh
# Builds the three variants of kernels.cu, profiles them and exports the reports into the folder $1.
set -eu
results=${1:?usage: capture.sh OUTPUT_FOLDER}
mkdir -p "$results"

for fixed in 0 1 2; do
    nvcc -std=c++17 -O3 -gencode arch=compute_90a,code=sm_90a -lineinfo -DFIXED=$fixed kernels.cu -o kernels$fixed &
done
wait

# The lock keeps captures of several sets from sharing the GPU.
profile() {
    flock /tmp/gpu-capture.lock ncu --clock-control none --force-overwrite "$@"
}
profile --set full --import-source yes -o "$results/before" ./kernels0
profile --set full --import-source yes -o "$results/after" ./kernels1
profile --metrics gpu__time_duration.sum -o "$results/second" ./kernels2

cd "$results"
for side in before after; do
    ncu -i $side.ncu-rep --csv --page raw >$side.raw.csv &
    ncu -i $side.ncu-rep --csv --page details --print-rule-details >$side.details.csv &
done
ncu -i second.ncu-rep --csv --page raw >second.raw.csv &
ncu -i before.ncu-rep --csv --page source --print-source cuda,sass >before.source.csv &
wait
