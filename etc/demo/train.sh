#!/bin/bash
#SBATCH --gpus-per-node=1
#SBATCH --time=48:00:00

echo "training with $* on $SLURMD_NODENAME, in the partition $SLURM_JOB_PARTITION"
echo "$SLURM_CPUS_PER_TASK cores, $SLURM_MEM_PER_NODE MiB of host RAM, and card $CUDA_VISIBLE_DEVICES:"
nvidia-smi
