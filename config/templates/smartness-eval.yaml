# Settings for this workspace. They override the skill's config/config.json and survive an upgrade.
# Options on the command line override them in turn. Never put a key in this file.

agent:
  spec: none
  # base_url: http://localhost:11434/v1   # for openai: and anthropic:
  # api_key_env: MY_API_KEY               # the name of the variable that holds the key
  # workspace: .                          # give a bare model this folder's AGENTS.md, memory and skills
  # parameters: {temperature: 0}          # sent with each request
  # prices: {input: 3, output: 15}        # US dollars for a million tokens
  # allow_tempting_tasks: true            # for command: and python:, which cannot be confined

# mode: standard          # quick, standard or deep
# lang: zh                # en or zh, for tasks and reports
# name: default           # whose history a run belongs to
# concurrency: 8
# timeout: 600            # seconds for one reply
# budget: 1000            # the most calls in one run

# suites: [golden.yaml]   # your own cases, counted beside the built-in tasks

# dimension_weights:      # rescaled to sum to 1; 0 leaves a dimension out of the overall score
#   reasoning: 20

# judge:                  # used only with --llm-judge
#   spec: openai:MODEL
#   api_key_env: MY_JUDGE_KEY
