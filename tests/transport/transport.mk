# SPDX-License-Identifier: GPL-2.0

# The runner has defaults of its own for the kernel.
TRANSPORT_OPTIONS = $(if $(filter-out file,$(origin KERNEL)),--kernel '$(KERNEL)') \
	$(if $(KSRC),--source '$(KSRC)') $(if $(FAIL_FAST),--fail-fast) \
	$(if $(STRICT),--strict) --jobs $(JOBS)

.PHONY: check-transport coverage real-bugs
check-transport:
	$(if $(KSRC),,$(error name a kernel source tree: make $@ KSRC=DIRECTORY))
	@set -f; tests/transport/run $(TRANSPORT_OPTIONS) $(CASES)

coverage:
	@set -f; tests/transport/run $(TRANSPORT_OPTIONS) --coverage $(CASES)

real-bugs:
	@set -f; tests/mutants/real-bugs \
		$(if $(filter-out file,$(origin KERNEL)),--kernel '$(KERNEL)') $(BUGS)
