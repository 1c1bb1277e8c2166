# A job that was killed is simply run again.
rerun-incomplete: true
# Without software-env, so that turning --use-conda on or off reruns nothing.
rerun-triggers: [mtime, params, input, code]
# A stage's own message is enough; the command is in the job's log under .snakemake/.
printshellcmds: false
