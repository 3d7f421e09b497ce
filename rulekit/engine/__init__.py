"""The two engines. Each runs the entry points of a program, as `rulekit.program.abi` describes them."""
