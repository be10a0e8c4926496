"""A base class for tests of plans that are made offline."""

import json

from harness import OfflineTest


class PlanTest(OfflineTest):
    def dry_run(self, site, *options, lines=None, **keywords):
        script = [self.script(*lines, "true")] if lines else []
        return self.gsub("--site", site, "--dry-run", *options, *script, **keywords)

    def document(self, site, *options, **keywords):
        return json.loads(self.dry_run(site, "--json", *options, **keywords).stdout)

    def assert_plan(self, expected, site, *options, **keywords):
        """`expected` is "name=value ..."; a bare "name=" must be absent."""
        plan = self.document(site, *options, **keywords)["options"]
        wanted = {name: value or None for name, _, value in (word.partition("=") for word in expected.split())}
        self.assertEqual({name: plan.get(name) for name in wanted}, wanted)

    def refusal(self, site, *options, **keywords):
        done = self.dry_run(site, *options, status=1, **keywords)
        self.assertEqual(done.stdout, "")
        return done.stderr
