-- Stanage does not offer --gpus-per-node, -task or -socket. That it refuses them, and how, is assumed.
local function unavailable_option(job)
	-- --gpus-per-node and --gres fill the same field; only the variable tells them apart.
	if job.environment and job.environment.SLURM_GPUS_PER_NODE then
		return "--gpus-per-node"
	elseif (job.tres_per_task or ""):find("gpu") then
		return "--gpus-per-task"
	elseif (job.tres_per_socket or ""):find("gpu") then
		return "--gpus-per-socket"
	end
end

function slurm_job_submit(job)
	local option = unavailable_option(job)
	if option then
		slurm.log_user("%s is not available: use --gres=gpu:N", option)
		return slurm.ERROR
	end
	return slurm.SUCCESS
end

function slurm_job_modify()
	return slurm.SUCCESS
end
