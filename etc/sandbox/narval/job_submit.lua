-- The scheduler picks the partition from the time, and a job may have one slice. The wording is assumed.
local TIME_CLASSES = { 3, 12, 24, 72, 168 }

local function refusal(job)
	local request = (job.tres_per_node or "") .. "," .. (job.tres_per_job or "")
	if not request:find("gpu") then
		return nil
	end
	local slices = tonumber(request:match("g%.%d+gb[:=](%d+)"))
	local nodes = job.min_nodes == slurm.NO_VAL and 1 or job.min_nodes
	if slices and slices * nodes > 1 then
		return "a job may have only one MIG slice"
	end
	local minutes = job.time_limit == slurm.NO_VAL and 60 or job.time_limit
	for _, hours in ipairs(TIME_CLASSES) do
		if minutes <= hours * 60 then
			job.partition = job.partition or "gpu-" .. hours .. "h"
			return nil
		end
	end
	return "no job may last more than 168 hours"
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
