# Targets and variables are described in README.md.
VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings \
	-Wcast-qual -Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough $(WERROR)

# Slurm: under SLURM_PREFIX, or else where the compiler looks. Its series, as 2411, decides which
# options exist. Without its headers the module is left out and every job goes through sbatch.
ifdef SLURM_PREFIX
SLURM_LIBDIR ?= $(patsubst %/,%,$(dir $(firstword $(wildcard $(SLURM_PREFIX)/lib*/libslurm.so))))
SLURM_CPPFLAGS := -isystem $(SLURM_PREFIX)/include
SLURM_LDFLAGS := -L$(SLURM_LIBDIR) -Wl,-rpath,$(SLURM_LIBDIR)
endif
SLURM_SERIES := $(shell number=$$($(CC) $(CPPFLAGS) $(SLURM_CPPFLAGS) -E -dM -include slurm/slurm.h \
	-xc /dev/null 2>/dev/null | sed -n 's/.* SLURM_VERSION_NUMBER //p'); \
	[ -z "$$number" ] || echo $$(((number >> 16) * 100 + (number >> 8 & 255))))

DEFINES := -std=c11 -D_GNU_SOURCE -Ilib -DGSUB_VERSION='"$(VERSION)"' \
	-DGSUB_SLURM_SERIES=$(or $(SLURM_SERIES),2605) $(SLURM_CPPFLAGS)
COMPILE = $(CC) $(DEFINES) $(CPPFLAGS) -fPIC -fvisibility=hidden -MMD -MP $(CFLAGS)
LIBS := -linih -ljansson -ldl

MODULE_SOURCES := $(wildcard lib/slurm/*.c)
SOURCES := $(filter-out $(MODULE_SOURCES),$(wildcard lib/*/*.c))
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/tests/%)
objects = $(1:%.c=$(BUILD)/obj/%.o)

.PHONY: all deps demo test test-newer bench install uninstall lint format clean
.DELETE_ON_ERROR:

ifeq ($(firstword $(MAKECMDGOALS)),deps)
# What is installed decides what is built, so the other goals need a make that starts afterwards.
AFTER_DEPS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(AFTER_DEPS)
$(AFTER_DEPS): deps
	@$(MAKE) --no-print-directory $@
deps:
	@.ci/deps $(filter lint,$(AFTER_DEPS))
else

all: $(BUILD)/gsub $(if $(SLURM_SERIES),$(BUILD)/slurm.so)
ifeq ($(SLURM_SERIES),)
	@echo "slurm/slurm.h was not found: this gsub submits through sbatch. See SLURM_PREFIX."
endif

# Changes whenever the flags or the Slurm series do, and then everything is rebuilt.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo $(COMPILE) $(WARNINGS) $(LDFLAGS) | cmp -s - $@ || echo $(COMPILE) $(WARNINGS) $(LDFLAGS) >$@
FORCE:

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(COMPILE) $(WARNINGS) -c $< -o $@

$(BUILD)/libgsub.a: $(call objects,$(SOURCES))
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/gsub: $(call objects,bin/gsub.c) $(BUILD)/libgsub.a
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/slurm.so: $(call objects,$(MODULE_SOURCES)) $(BUILD)/libgsub.a
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ $(SLURM_LDFLAGS) -lslurm -o $@

$(BUILD)/tests/%: tests/unit/%.c $(BUILD)/libgsub.a
	@mkdir -p $(@D) $(BUILD)/obj/tests
	@echo "  CC  $<"
	@$(COMPILE) -Wall -MF $(BUILD)/obj/tests/$*.d $(LDFLAGS) $< $(BUILD)/libgsub.a $(LIBS) -lcmocka -o $@

test: all $(UNIT_TESTS)
	GSUB_BUILD=$(abspath $(BUILD)) tests/run $(TESTS)

bench: all
	GSUB_BUILD=$(abspath $(BUILD)) tests/bench/run $(BENCH)

test-newer:
	.ci/newer $(TESTS)

demo: all
	@GSUB_BUILD=$(abspath $(BUILD)) bin/gsub-sandbox stanage etc/demo/run

ROOT = $(DESTDIR)$(PREFIX)
MANUALS := $(notdir $(wildcard man/*.[1-8]))
manual_path = share/man/man$(subst .,,$(suffix $(1)))/$(1)
BASH_COMPLETION := share/bash-completion/completions/gsub
ZSH_COMPLETION ?= share/zsh/site-functions/_gsub
FISH_COMPLETION := share/fish/vendor_completions.d/gsub.fish

install: all
	install -D -m 755 -t "$(ROOT)/bin" $(BUILD)/gsub bin/gsub-sandbox
	$(if $(SLURM_SERIES),install -D -m 644 -t "$(ROOT)/lib/gsub" $(BUILD)/slurm.so)
	rm -rf "$(ROOT)/share/gsub"
	install -d "$(ROOT)/share/gsub"
	cp -R etc/. "$(ROOT)/share/gsub"
	chmod -R a+rX "$(ROOT)/share/gsub"
	install -D -m 644 completions/gsub.bash "$(ROOT)/$(BASH_COMPLETION)"
	install -D -m 644 completions/_gsub "$(ROOT)/$(ZSH_COMPLETION)"
	install -D -m 644 completions/gsub.fish "$(ROOT)/$(FISH_COMPLETION)"
	$(foreach page,$(MANUALS),install -D -m 644 man/$(page) "$(ROOT)/$(call manual_path,$(page))" &&) true

uninstall:
	rm -rf "$(ROOT)/bin/gsub" "$(ROOT)/bin/gsub-sandbox" "$(ROOT)/lib/gsub" "$(ROOT)/share/gsub"
	rm -f "$(ROOT)/$(BASH_COMPLETION)" "$(ROOT)/$(ZSH_COMPLETION)" "$(ROOT)/$(FISH_COMPLETION)"
	rm -f $(foreach page,$(MANUALS),"$(ROOT)/$(call manual_path,$(page))")

C_FILES := $(shell find bin lib tests -name '*.[ch]')
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%,$(filter %.c,$(C_FILES)))

lint: $(TIDY_STAMPS)
	clang-format --dry-run --Werror $(C_FILES)
	grep -rlE '^#!.*\b(ba)?sh$$' .ci bin etc tests --exclude='*.py' --exclude='*.c' | xargs shellcheck completions/gsub.bash
	mandoc -Tlint -Wwarning man/*.[1-8]

$(BUILD)/tidy/%: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@echo "  TIDY  $<"
	@clang-tidy --quiet $< -- $(DEFINES) $(CPPFLAGS) 2>/dev/null
	@mkdir -p $(@D) && touch $@

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
