# lexmill: from a corpus to evaluated models and word vectors. See README.md.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/launch.smk"
include: "workflow/rules/terminal.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/text.smk"
include: "workflow/rules/phrases.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/vectors.smk"


rule all:
    default_target: True
    input:
        PLAN.target.folder / MANIFEST,
