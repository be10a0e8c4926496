-- The rules that Euler's users report. The wording, and that the server applies them, are assumed.
local TIME_CLASSES = { 4, 24, 120 }

local function gpu_partition(minutes)
	if minutes == slurm.NO_VAL then
		minutes = 60
	end
	for _, hours in ipairs(TIME_CLASSES) do
		if minutes <= hours * 60 then
			return "gpu." .. hours .. "h"
		end
	end
end

local function gpu_request(job)
	local request = ""
	for _, field in ipairs({ "tres_per_job", "tres_per_node", "tres_per_socket", "tres_per_task" }) do
		request = request .. "," .. (job[field] or "")
	end
	return request:find("gpu") and request
end

-- Returns the reason to refuse the job, if there is one.
local function apply_rules(job)
	if job.min_mem_per_node and job.min_mem_per_node ~= slurm.NO_VAL64 then
		return "--mem is not supported: ask for memory with --mem-per-cpu"
	end
	local request = gpu_request(job)
	if not request then
		return nil
	end
	if (job.account or job.default_account or "public") == "public" then
		return "GPUs are for shareholders: account public has none"
	end
	if not request:find("pro_6000") then
		job.exc_nodes = (job.exc_nodes and job.exc_nodes .. "," or "") .. "pro6000-1"
	end
	if not job.partition then
		local partition = gpu_partition(job.time_limit)
		if not partition then
			return "no GPU partition allows more than 120 hours"
		end
		job.partition = partition
	end
end

function slurm_job_submit(job)
	local refusal = apply_rules(job)
	if refusal then
		slurm.log_user("%s", refusal)
		return slurm.ERROR
	end
	return slurm.SUCCESS
end

function slurm_job_modify()
	return slurm.SUCCESS
end
