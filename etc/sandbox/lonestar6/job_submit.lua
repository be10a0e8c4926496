-- The options that TACC's guide calls required or unsupported. The wording is assumed.
local function refusal(job)
	if job.tres_per_node or (job.tres_per_task or ""):find("gpu") then
		return "--gres and --gpus-per-task are not supported: the partition gives the GPUs"
	elseif job.min_mem_per_node and job.min_mem_per_node ~= slurm.NO_VAL64 then
		return "--mem is not supported"
	elseif job.time_limit == slurm.NO_VAL then
		return "--time is required"
	elseif job.min_nodes == slurm.NO_VAL then
		return "--nodes is required"
	elseif job.num_tasks == slurm.NO_VAL and job.ntasks_per_node == slurm.NO_VAL16 then
		return "--ntasks or --ntasks-per-node is required"
	end
end

function slurm_job_submit(job)
	local reason = refusal(job)
	if reason then
		slurm.log_user("%s", reason)
		return slurm.ERROR
	end
	return slurm.SUCCESS
end

function slurm_job_modify()
	return slurm.SUCCESS
end
