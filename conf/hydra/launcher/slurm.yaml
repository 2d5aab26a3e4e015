# submitit on Slurm, with requeueing: a job that runs out of time continues from its checkpoint.
defaults: [submitit_slurm]
timeout_min: 60
cpus_per_task: 2
mem_gb: 4
max_num_timeout: 20
