-- Alpine's documented refusals on its GPU partitions, in other words than its own.
-- For each type: its partition, the most cores with one, and the most in a job under each QoS that offers it.
local TYPES = {
	["a100_3g.20gb"] = { "aa100", 10, ["gpu-testing"] = 1 },
	["a100-40gb"] = { "aa100", 21, ["gpu-normal"] = 6, ["gpu-long"] = 3 },
	["a100_80gb"] = { "aa100", 21, ["gpu-normal"] = 3, ["gpu-long"] = 1 },
	["l40"] = { "al40", 21, ["gpu-normal"] = 3, ["gpu-long"] = 3 },
	["mi100"] = { "ami100", 21, ["gpu-normal"] = 5, ["gpu-long"] = 3, ["gpu-testing"] = 1 },
	["h200"] = { "ah200", 32, ["gpu-normal"] = 4, ["gpu-long"] = 2 },
	["h200_3g.71gb"] = { "ah200", 16, ["gpu-normal"] = 4, ["gpu-long"] = 2 },
	["h200_2g.35gb"] = { "ah200", 10, ["gpu-normal"] = 6, ["gpu-long"] = 2 },
	["rtx_pro_6000"] = { "artxpro6000", 32, ["gpu-normal"] = 4, ["gpu-long"] = 2 },
	["rtx_pro_6000_2g.48gb"] = { "artxpro6000", 16, ["gpu-normal"] = 4, ["gpu-long"] = 2 },
	["rtx_pro_6000_1g.24gb"] = { "artxpro6000", 8, ["gpu-normal"] = 7, ["gpu-long"] = 2 },
	["gh200"] = { "gh200", 72, gh200 = 1 },
}

local function card_refusal(job)
	local name, count = (job.tres_per_node or ""):match("^gres[/:]gpu:([^:,]+)[:=](%d+)$")
	local card = TYPES[name]
	if not card then
		return "--gres must be one gpu:TYPE:N, and no list"
	elseif card[1] ~= job.partition or not card[job.qos] then
		return name .. " is not offered with this partition and QoS"
	elseif tonumber(count) > card[job.qos] then
		return job.qos .. " allows " .. card[job.qos] .. " of " .. name
	end
	local tasks = job.num_tasks == slurm.NO_VAL and 1 or job.num_tasks
	local cores = job.cpus_per_task == slurm.NO_VAL16 and 1 or job.cpus_per_task
	if tasks * cores > card[2] * tonumber(count) then
		return "at most " .. card[2] .. " cores come with each " .. name
	end
end

local function refusal(job)
	if (job.partition or "cpu") == "cpu" then
		return nil
	elseif not job.qos then
		return "--qos is required"
	elseif job.min_nodes ~= 1 then
		return "--nodes=1 is required"
	elseif job.num_tasks == slurm.NO_VAL and (job.min_mem_per_node or slurm.NO_VAL64) == slurm.NO_VAL64 then
		return "--ntasks or --mem is required"
	end
	return card_refusal(job)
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
