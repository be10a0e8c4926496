"""Each kind of quirk that real clusters have, in the smallest invented profile that shows it."""

import json

from plans import PlanTest

TRAIN = "--workload train"
TEST = "--workload test"
CARD = "[gpu one]\nmemory = 40G\nper-node = 4\n"
QUEUE = "[queue gpu]\nset = partition=gpu\n"


def two_cards(key, small="small", large="large"):
    return f"[gpu small]\nmemory = 16G\n{key} = {small}\n[gpu large]\nmemory = 80G\n{key} = {large}\n"


def queue(name, *lines):
    return "\n".join([f"[queue {name}]", f"set = partition={name}", *lines, ""])


def rule(*lines, name="quirk"):
    return "\n".join([f"[rule {name}]", *lines, ""])


class QuirkTest(PlanTest):
    def site(self, *sections, **keys):
        """Write the profile. The keywords are the keys of [site]."""
        head = "".join(f"{name} = {value}\n" for name, value in keys.items())
        self.profile("heron", "[site]\n" + head + "".join(sections))

    def run_plan(self, words, *extra, **keywords):
        words = words.split()
        verb = [words.pop(0)] if words[0] == "shell" else []
        return self.gsub(*verb, "--site", "heron", "--dry-run", *extra, *words, **keywords)

    def gives(self, words, expected):
        """`expected` is as in an [example], but its values are compared as text."""
        plan = json.loads(self.run_plan(words, "--json").stdout)["options"]
        pairs = (word.partition("=") for word in expected.split())
        wanted = {name: (value or None) if sign else True for name, sign, value in pairs}
        self.assertEqual({name: plan.get(name) for name in wanted}, wanted, words)

    def refuses(self, words, reason):
        self.assertIn(reason, self.run_plan(words, status=1).stderr)

    def said(self, words):
        return self.run_plan(words).stderr


class Request(QuirkTest):
    def test_the_option_that_carries_the_count(self):
        for option, one_node, two_nodes in (
                ("gres", "gres=gpu:2", "gres=gpu:4"),
                ("gpus", "gpus=2 nodes=1", "gpus= gpus-per-node=4"),
                ("gpus-per-node", "gpus-per-node=2", "gpus-per-node=4"),
                ("gpus-per-task", "gpus-per-task=2", "gpus-per-task=4"),
                ("none", "nodes=1 gres= gpus= gpus-per-node=", "gres= gpus= gpus-per-node=")):
            with self.subTest(option):
                self.site(CARD, QUEUE, gpu_option=option)
                self.gives(f"{TRAIN} --gpus 2", one_node)
                self.gives(f"{TRAIN} --gpus 8", "nodes=2 " + two_nodes)

    def test_cards_for_each_task(self):
        self.site(CARD, QUEUE, gpu_option="gpus-per-task")
        self.gives(f"{TRAIN} --gpus 4 --ntasks 4", "gpus-per-task=1 ntasks=4")

    def test_the_model_as_a_type(self):
        self.site(two_cards("type"), QUEUE)
        self.gives("--gpu large", "gres=gpu:large:1 constraint=")

    def test_the_model_as_a_partition(self):
        self.site(two_cards("label"), queue("s", "gpus = small"), queue("l", "gpus = large"))
        self.gives("--gpu large", "partition=l gres=gpu:1")

    def test_the_model_as_a_constraint_or_a_preference(self):
        self.site(two_cards("feature"), QUEUE)
        self.gives("--gpu large", "constraint=large gres=gpu:1")
        self.gives(f"{TRAIN} --prefer-gpu large", "prefer=large")

    def test_the_model_in_several_places_at_once(self):
        self.site(two_cards("type"), "set = constraint=big\n", queue("s", "gpus = small"),
                  queue("l", "gpus = large", "set = qos=l-normal"))
        self.gives("--gpu large", "partition=l qos=l-normal gres=gpu:large:1 constraint=big")

    def test_any_of_several_features(self):
        self.site(two_cards("feature"), QUEUE)
        self.gives("--gpu small,large", "constraint=small|large gres=gpu:1")

    def test_any_of_several_partitions(self):
        self.site(two_cards("label"), queue("s", "gpus = small"), queue("l", "gpus = large"))
        self.gives("--gpu small,large", "partition=s,l gres=gpu:1")

    def test_types_are_taken_one_at_a_time_in_the_order_named(self):
        self.site(two_cards("type"), QUEUE, needs_type="yes")
        self.gives("--gpu large,small", "gres=gpu:large:1")
        self.gives("--gpu small,large", "gres=gpu:small:1")

    def test_gres_that_is_no_card_is_joined(self):
        self.site(CARD, QUEUE, set="gres=scratch:10")
        self.gives(TRAIN, "gres=gpu:1,scratch:10")
        self.gives(f"{TRAIN} --gres scratch:500", "gres=gpu:1,scratch:500")

    def test_constraints_are_joined_with_parentheses(self):
        self.site(two_cards("feature"), QUEUE, set="constraint=gpu")
        self.gives("--gpu small,large --constraint scratch", "constraint=scratch&gpu&(small|large)")

    def test_names_are_kept_as_written(self):
        self.site(two_cards("type", large="A100-x_80.gb"), "aliases = huge\nset = constraint=GPU_MEM:80GB\n",
                  queue("gpuA100x4"), set="account=abc@a100")
        self.gives("--gpu HUGE", "gres=gpu:A100-x_80.gb:1 constraint=GPU_MEM:80GB partition=gpuA100x4 account=abc@a100")

    def test_a_name_says_nothing_of_size(self):
        self.site("[gpu a100]\nmemory = 40G\n", QUEUE)
        self.refuses("--gpu-mem 41G", "40 GB")
        self.site("[gpu a100]\nmemory = 80G\n", QUEUE)
        self.gives("--gpu-mem 41G", "gres=gpu:1")


class CardMemory(QuirkTest):
    def test_by_looking_up_the_type(self):
        self.site(two_cards("type"), QUEUE)
        self.gives("--gpu-mem 17G", "gres=gpu:large:1")

    def test_by_a_gres_with_a_unit(self):
        self.site(two_cards("type"), QUEUE, floor_gres="vram", gpu_option="gpus")
        self.gives("--gpu-mem 17G", "gpus=1 gres=vram:17g")

    def test_by_a_type_that_is_a_floor(self):
        self.site(two_cards("type", "16gb", "80gb"), QUEUE, needs_type="yes")
        self.gives("--gpu-mem 10G", "gres=gpu:16gb:1")
        self.gives("--gpu-mem 17G", "gres=gpu:80gb:1")

    def test_by_features_of_exact_size(self):
        self.site(two_cards("feature", "gpu16", "gpu80"), QUEUE)
        self.gives("--gpu-mem 10G", "constraint=gpu16|gpu80")
        self.gives("--gpu-mem 17G", "constraint=gpu80")

    def test_by_features_that_are_thresholds(self):
        self.site(two_cards("feature", "vram16", "vram80 vram16"), QUEUE)
        self.gives("--gpu-mem 17G", "constraint=vram80")
        self.gives("--gpu-mem 17G --constraint vram16", "constraint=vram16&vram80")

    def test_by_counting_shards(self):
        self.site(CARD, "[gpu part]\nkind = shard\nmemory = 40G\nshard-memory = 5G\n", QUEUE)
        self.gives(f"{TEST} --gpu-mem 10G", "gres=shard:2")
        self.gives(f"{TEST} --gpu-mem 11G", "gres=shard:3")


class PartOfACard(QuirkTest):
    SLICE = "[gpu part]\nkind = slice\nmemory = 10G\n"

    def test_shards_of_unknown_size_promise_no_memory(self):
        self.site(CARD, "[gpu part]\nkind = shard\nshards = 4\n", QUEUE)
        self.gives(TEST, "gres=shard:4")
        self.gives(f"{TEST} --gpu-mem 1G", "gres=gpu:1")

    def test_a_slice_as_a_type_and_one_for_a_job(self):
        self.site(CARD, "type = one\n", self.SLICE, "type = one_1g.10gb\n", QUEUE)
        self.gives(TEST, "gres=gpu:one_1g.10gb:1")
        self.gives(f"{TEST} --gpus 2", "gres=gpu:one:2")
        self.refuses("--gpu part --gpus 2", "whole ones")

    def test_a_slice_by_its_partition(self):
        self.site(CARD, self.SLICE, queue("gpu", "gpus = one"), queue("mig", "gpus = part"))
        self.gives(TEST, "partition=mig gres=gpu:1")
        self.gives(TRAIN, "partition=gpu gres=gpu:1")

    def test_a_slice_by_its_feature(self):
        self.site(CARD, "feature = nomig\n", self.SLICE, "feature = mig\n", QUEUE)
        self.gives(TEST, "constraint=mig")
        self.gives(TRAIN, "constraint=nomig")


class Queues(QuirkTest):
    def test_the_qos_by_time(self):
        self.site(CARD, "[queue t3]\nset = qos=t3\nmax-time = 20h\n",
                  "[queue t4]\nset = qos=t4\nmax-time = 100h\nuse = when-needed\n")
        self.gives(f"{TRAIN} --hours 20", "qos=t3 partition=")
        self.gives(f"{TRAIN} --hours 21", "qos=t4")
        self.refuses(f"{TRAIN} --hours 101", "100 h")

    def test_the_partition_by_time(self):
        self.site(CARD, queue("day", "max-time = 1d"), queue("week", "max-time = 7d", "use = when-needed"))
        self.gives(f"{TRAIN} --hours 24", "partition=day")
        self.gives(f"{TRAIN} --hours 25", "partition=week")

    def test_the_server_chooses(self):
        self.site(CARD, "[queue gpu]\nset = partition=\n")
        self.gives(f"{TRAIN} {self.script('#SBATCH --partition=old')}", "partition=")

    def test_the_queue_by_count_of_cards(self):
        self.site(CARD, "[queue shared]\nset = qos=shared\nmax-gpus = 2\n",
                  "[queue regular]\nset = qos=regular\nuse-when = gpus > 2\n")
        self.gives(f"{TRAIN} --gpus 2", "qos=shared")
        self.gives(f"{TRAIN} --gpus 3", "qos=regular")

    def test_the_time_limit_by_count_of_nodes(self):
        self.site(CARD, QUEUE, rule("when = nodes < 3", "when = time > 2h", "refuse = small jobs get 2 h"))
        self.refuses(f"{TRAIN} --gpus 8 --hours 3", "small jobs get 2 h")
        self.gives(f"{TRAIN} --gpus 12 --hours 3", "nodes=3")

    def test_a_test_is_a_cheaper_model(self):
        self.site(two_cards("type"), "charge = 2\nbest-when = workload = train\n", QUEUE)
        self.gives(TEST, "gres=gpu:small:1")
        self.gives(TRAIN, "gres=gpu:large:1")

    def test_a_test_is_a_partition_or_a_qos(self):
        for option in ("partition", "qos"):
            with self.subTest(option):
                self.site(CARD, f"[queue usual]\nset = {option}=usual\n[queue dev]\nset = {option}=dev\n",
                          "max-time = 15m\nuse-when = workload = test\nbest-when = workload = test\n")
                self.gives(TEST, f"{option}=dev time=00:15:00")
                self.gives(f"{TEST} --hours 1", f"{option}=usual")
                self.gives(f"{TRAIN} --time 10", f"{option}=usual")

    def test_a_test_is_only_a_short_time(self):
        self.site(CARD, "[queue gpu]\n[workload test]\ntime = 61m\n")
        self.gives(TEST, "time=01:01:00 partition= qos=")

    def test_interactive_work_has_its_own_queue(self):
        self.site(CARD, QUEUE, queue("gpu-ia", "use-when = interactive = yes", "best-when = interactive = yes"))
        self.gives(f"shell {TEST}", "partition=gpu-ia")
        self.gives(TEST, "partition=gpu")

    def test_interactive_work_has_a_shorter_limit(self):
        self.site(CARD, QUEUE, rule("when = interactive = yes", "when = time > 8h", "refuse = a shell gets 8 h"))
        self.refuses(f"shell {TRAIN} --hours 9", "a shell gets 8 h")
        self.gives(f"{TRAIN} --hours 9", "time=09:00:00")

    def test_interactive_work_goes_through_the_sites_own_command(self):
        self.site(CARD, QUEUE, rule("when = interactive = yes", "refuse = use sinteractive --gres=gpu:{gpus}"))
        self.refuses(f"shell {TEST} --gpus 2", "use sinteractive --gres=gpu:2")

    def test_preemption_by_feature(self):
        self.site(CARD, QUEUE, "preemptible = yes\nuse = always\nsafe-feature = safe\n")
        self.gives(TRAIN, "constraint=")
        self.gives(f"{TRAIN} --no-preempt", "constraint=safe")

    def test_preemption_by_partition_or_qos(self):
        for option in ("partition", "qos"):
            with self.subTest(option):
                self.site(CARD, f"[queue usual]\nset = {option}=usual\n",
                          f"[queue cheap]\nset = {option}=cheap\npreemptible = yes\ncharge = 0.25\n")
                self.gives(TRAIN, f"{option}=usual")
                self.gives(f"{TRAIN} --{option} cheap", f"{option}=cheap")
                self.refuses(f"{TRAIN} --{option} cheap --no-preempt", "cheap can be preempted")

    def test_a_shared_partition_does_not_opt_in_to_preemption(self):
        self.site(CARD, queue("gpu", "max-time = 2h"),
                  "[queue low]\nset = partition=gpu\nset = qos=low\npreemptible = yes\n")
        self.refuses(f"{TRAIN} --partition gpu --hours 4", "2 h")
        self.gives(f"{TRAIN} --partition gpu --qos low --hours 4", "qos=low")

    def test_requeue_where_a_job_can_be_preempted(self):
        self.site(CARD, QUEUE, queue("cheap", "preemptible = yes"),
                  rule("when = preemptible = yes", "default = requeue"))
        self.gives(TRAIN, "requeue=")
        self.gives(f"{TRAIN} --partition cheap", "requeue")
        self.gives(f"{TRAIN} --partition cheap --no-requeue", "requeue= no-requeue")


class Accounts(QuirkTest):
    def test_none_is_guessed(self):
        self.site(CARD, QUEUE)
        self.gives(TRAIN, "account=")

    def test_required(self):
        self.site(CARD, QUEUE, rule("when = written != account", "refuse = name a project"))
        self.refuses(TRAIN, "name a project")
        self.gives(f"{TRAIN} -A p1", "account=p1")

    def test_an_excluded_value(self):
        self.site(CARD, QUEUE, rule("when = account = public", "refuse = {account} has no cards"))
        self.refuses(f"{TRAIN} -A public", "public has no cards")

    def test_a_suffix_is_added_once(self):
        self.site(CARD, QUEUE, rule("when = account != *_g", "set = account={account}_g"))
        self.gives(f"{TRAIN} -A m1", "account=m1_g")
        self.gives(f"{TRAIN} -A m1_g", "account=m1_g")
        self.gives(TRAIN, "account=")

    def test_a_suffix_by_model(self):
        self.site(two_cards("feature"), QUEUE, rule("when = account != *@*", "set = account={account}@{gpu}"))
        self.gives("--gpu large -A abc", "account=abc@large constraint=large")
        self.gives("--gpu-mem 10G -A abc", "account=abc@small constraint=small")

    def test_the_account_decides_the_qos(self):
        self.site(two_cards("type"), QUEUE, rule("when = account = fc_*", "set = qos={gpu}_normal"))
        self.gives("--gpu large -A fc_lab", "qos=large_normal")
        self.gives("--gpu large -A co_lab", "qos=")

    def test_the_account_decides_the_partition(self):
        self.site(CARD, queue("research", "use-when = account != cs*"), queue("student", "use-when = account = cs*"))
        self.gives(f"{TRAIN} -A cs101", "partition=student")
        self.gives(f"{TRAIN} -A lab", "partition=research")


class Sizing(QuirkTest):
    def test_the_option_that_carries_host_ram(self):
        for option, expected in (("mem", "mem=64G"), ("mem-per-cpu", "mem-per-cpu=8G mem="),
                                 ("mem-per-gpu", "mem-per-gpu=32G mem="), ("none", "mem= mem-per-cpu= mem-per-gpu=")):
            with self.subTest(option):
                self.site(CARD, QUEUE, memory_option=option, ram_per_gpu="32G", cpus_per_gpu=4)
                self.gives(f"{TRAIN} --gpus 2", expected)

    def test_host_ram_in_exact_mib(self):
        self.site(CARD, QUEUE, ram_per_gpu="126000M")
        self.gives(f"{TRAIN} --gpus 2", "mem=252000M")

    def test_host_ram_above_the_cards(self):
        self.site(CARD, "ram-per-gpu = 42G..120G\n", QUEUE)
        self.gives(TRAIN, "mem=42G")
        self.assertRegex(self.said(f"{TRAIN} --mem 8G"), "advice: .*42G")

    def test_the_option_that_carries_cores(self):
        for option, expected in (("cpus-per-task", "cpus-per-task=16"), ("cpus-per-gpu", "cpus-per-gpu=8"),
                                 ("ntasks", "ntasks=16 cpus-per-task="), ("none", "cpus-per-task= ntasks=")):
            with self.subTest(option):
                self.site(CARD, QUEUE, cpu_option=option, cpus_per_gpu=8)
                self.gives(f"{TRAIN} --gpus 2", expected)

    def test_cores_as_tasks_never_start_a_command_many_times(self):
        self.site(CARD, QUEUE, cpu_option="ntasks", cpus_per_gpu=8)
        self.gives(f"shell {TRAIN}", "cpus-per-task=8 ntasks=")
        self.gives(f"{TRAIN} {self.script('srun python train.py')}", "cpus-per-task=8 ntasks=")

    def test_a_range_of_cores(self):
        self.site(CARD, QUEUE, cpus_per_gpu="8..12")
        self.assertNotIn("advice", self.said(f"{TRAIN} -c 12"))
        self.assertRegex(self.said(f"{TRAIN} -c 13"), "advice: .*12")

    def test_a_cap_a_minimum_or_a_fixed_count_of_cores(self):
        for condition, wrong in (("> 8", [9]), ("< 8", [7]), ("!= 8", [7, 9])):
            with self.subTest(condition):
                self.site(CARD, QUEUE, rule(f"when = cpus-per-gpu {condition}", "refuse = 8 cores"), cpus_per_gpu=8)
                self.gives(TRAIN, "cpus-per-task=8")
                for cores in wrong:
                    self.refuses(f"{TRAIN} -c {cores}", "8 cores")

    def test_reserved_cores(self):
        self.site(CARD, QUEUE, node_cpus=56, cpus_per_gpu=16)
        self.gives(f"{TRAIN} --gpus 4", "cpus-per-task=56")
        self.refuses(f"{TRAIN} -c 64", "56")

    def test_three_cards_on_a_node(self):
        self.site("[gpu one]\nper-node = 3\n", QUEUE)
        self.gives(f"{TRAIN} --gpus 6", "nodes=2 gres=gpu:3")
        self.gives(f"{TRAIN} --gpus 4", "nodes=2 gres=gpu:2")

    def test_one_card_or_full_nodes(self):
        self.site(CARD, QUEUE, rule("when = gpus > 1", "when = gpus-per-node < 4", "refuse = 1 or a multiple of 4"))
        for gpus in (2, 3, 5, 6):
            self.refuses(f"{TRAIN} --gpus {gpus}", "1 or a multiple of 4")
        self.gives(TRAIN, "gres=gpu:1")
        self.gives(f"{TRAIN} --gpus 8", "gres=gpu:4 nodes=2")

    def test_a_least_count(self):
        self.site(CARD, QUEUE, rule("when = gpus < 4", "refuse = at least 4"))
        self.refuses(f"{TRAIN} --gpus 3", "at least 4")

    def test_one_node_only(self):
        self.site(CARD, QUEUE, max_nodes=1)
        self.refuses(f"{TRAIN} --gpus 8", "1 node")

    def test_whole_nodes_round_up(self):
        self.site(CARD, QUEUE, gpu_option="none")
        self.gives(f"{TRAIN} --gpus 5", "nodes=2")

    def test_dense_packing(self):
        self.site(CARD, QUEUE, rule("when = nodes > 1", "when = gpus-per-node < 4", "refuse = fill a node first"))
        self.gives(f"{TRAIN} --gpus 2", "gres=gpu:2")
        self.refuses(f"{TRAIN} --gpus 2 --nodes 2", "fill a node first")


class Policy(QuirkTest):
    def test_a_forbidden_option_is_respelled_or_refused(self):
        self.site(CARD, QUEUE, forbid="gpus-per-node mem", memory_option="mem-per-cpu")
        self.gives("--gpus-per-node 2 -c 4 --mem 16G", "gres=gpu:2 gpus-per-node= mem-per-cpu=4G mem=")
        self.site(CARD, QUEUE, forbid="gres", gpu_option="none")
        self.refuses("--gres gpu:1", "not offered")

    def test_a_forbidden_value(self):
        self.site(CARD, "[queue any]\n", rule("when = partition = gpu", "refuse = never name gpu"))
        self.refuses(f"{TRAIN} --partition gpu", "never name gpu")
        self.gives(f"{TRAIN} --partition other", "partition=other")

    def test_a_forbidden_feature_or_list_of_gres(self):
        self.site(CARD, QUEUE, rule("when = constraint = dgx or gres = *", "refuse = not here"))
        self.gives(f"{TRAIN} --constraint ib", "constraint=ib")
        self.refuses(f"{TRAIN} --constraint ib&dgx", "not here")
        self.refuses(f"{TRAIN} --gres tmp:1", "not here")

    def test_a_required_option_is_filled_in(self):
        self.site(CARD, QUEUE, rule("default = nodes={nodes}"))
        self.gives(TRAIN, "nodes=1")

    def test_one_of_two_options_is_required(self):
        self.site(CARD, QUEUE, rule("when = written != ntasks mem", "refuse = give --ntasks or --mem"))
        self.refuses(TRAIN, "give --ntasks or --mem")
        self.gives(f"{TRAIN} --mem 1G", "ntasks=")
        self.gives(f"{TRAIN} --ntasks 1", "mem=")

    def test_a_constant(self):
        self.site(CARD, QUEUE, set="hint=nomultithread")
        self.gives(TRAIN, "hint=nomultithread")

    def test_each_severity(self):
        for key, word in (("warn", "warning"), ("advise", "advice"), ("note", "note")):
            with self.subTest(key):
                self.site(CARD, QUEUE, rule("when = cpus > 8", f"{key} = {{cpus}} cores cost more"))
                self.assertRegex(self.said(f"{TRAIN} -c 9"), f"{word}: .*9 cores cost more")
                self.assertNotIn("cost more", self.said(f"{TRAIN} -c 8"))

    def test_limits_for_a_job_and_for_a_user(self):
        self.site(CARD, QUEUE, max_gpus=4)
        self.refuses(f"{TRAIN} --gpus 8", "4 cards")
        self.site(CARD, QUEUE, max_gpus_per_user=4)
        self.refuses(f"{TRAIN} --gpus 8", "4 cards per user")

    def test_hardware_for_when_nothing_else_fits(self):
        self.site(two_cards("type"), "use = when-needed\nnote = rebuild for it\n", QUEUE)
        self.gives(TRAIN, "gres=gpu:small:1")
        self.assertIn("rebuild for it", self.said("--gpu-mem 17G"))

    def test_hardware_by_permission(self):
        self.site(two_cards("type"), "use = when-named\nnote = ask the help desk\n", QUEUE)
        self.refuses("--gpu-mem 17G", "ask the help desk")
        self.gives("--gpu large", "gres=gpu:large:1")

    def test_the_cheaper_card_wins_though_it_is_larger(self):
        self.site(two_cards("type"), "charge = 0.5\n", QUEUE)
        self.gives(TRAIN, "gres=gpu:large:1")

    def test_a_floor_of_capability(self):
        self.site(CARD, QUEUE, "[workload bf16]\nset = gres=min-cc:80\n[workload fp8]\nset = constraint=sm_89\n")
        self.gives("--workload bf16", "gres=gpu:1,min-cc:80")
        self.gives("--workload fp8", "constraint=sm_89")


class Surroundings(QuirkTest):
    def test_a_family_a_site_and_a_lab(self):
        self.profile("birds", "[site]\nfamily = yes\ngpu-option = gpus-per-node\n" + QUEUE)
        self.profile("egret", "[site]\nextends = birds\ncpus-per-gpu = 4\n" + CARD)
        self.site(extends="egret", default="account=lab")
        self.gives(TRAIN, "gpus-per-node=1 partition=gpu cpus-per-task=4 account=lab")
        self.assertNotIn("birds", self.gsub("sites").stdout)

    def test_several_clusters_behind_one_login(self):
        self.site(CARD, QUEUE, set="clusters=heron")
        self.gives(TRAIN, "clusters=heron")

    def test_detection_by_cluster_where_host_names_say_nothing(self):
        self.site(CARD, QUEUE, match_cluster="offline")
        listed = json.loads(self.gsub("sites", "--json").stdout)
        self.assertEqual([site["name"] for site in listed if site["current"]], ["heron"])

    def test_a_login_inside_a_job_starts_a_new_one(self):
        self.site(CARD, QUEUE, login_is_job="yes")
        done = self.run_plan(f"shell {TRAIN}", "--json", env={"SLURM_JOB_ID": "7"})
        self.assertEqual(json.loads(done.stdout)["options"]["partition"], "gpu")

    def test_an_option_that_a_plugin_adds(self):
        self.site(CARD, QUEUE)
        self.assertIn("unknown option", self.run_plan(f"{TRAIN} --gpu_cmode=shared", status="failure").stderr)
        self.site(CARD, QUEUE, plugin_options="gpu_cmode")
        done = self.gsub("--site", "heron", "--print", "command", *TRAIN.split(), "--gpu_cmode=shared", self.script())
        self.assertIn("--gpu_cmode=shared", done.stdout)

    def test_a_clean_environment(self):
        self.site(CARD, QUEUE, default="export=NONE")
        self.gives(TRAIN, "export=NONE")
        self.gives(f"{TRAIN} --export ALL", "export=ALL")
