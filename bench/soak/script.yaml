# The soak's shell commands. Each notes itself, so that a repeat shows.
input:
  receiver: {}
steps:
  - name: first
    run: sleep 0.01; echo "$STEPLEDGER_TASK first" >> commands.log; sleep 0.01
  - name: again
    run: sleep 0.02; echo again
    repeatable: true
  - name: last
    run: echo "$STEPLEDGER_TASK last" >> commands.log; sleep 0.02
