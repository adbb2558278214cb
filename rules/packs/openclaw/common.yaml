# What the gateway's rules share: error categories, quoted chat text, and the lines that carry a model's error.
pack: openclaw
program: openclaw

categories:
  subscription: {icon: "💳", fatal: true}
  billing: {icon: "💸", fatal: true}
  auth: {icon: "🔐", fatal: true}
  rate_limit: {icon: "🚦", fatal: false}
  overload: {icon: "🌊", fatal: false}
  network: {icon: "📡", fatal: false}
  timeout: {icon: "⏱️", fatal: false}
  lane_busy: {icon: "🔄", fatal: false}
  reply_run_already_active: {icon: "⏳", fatal: false}
  # As the fork's runbook has it. Its code says fatal, and an envelope's own flag wins.
  incomplete_turn: {icon: "🫥", fatal: false}
  tool_error: {icon: "🔧", fatal: false}
  compaction_error: {icon: "🧹", fatal: false}
  generic: {icon: "⚠️", fatal: true}

quoting:
  - {contains: "result_text=", pattern: '(?s)result_text=(?P<quoted>.*)'}
  - {contains: [" preview=", " bodyHead="], pattern: '(?s) (?:preview|bodyHead)=(?P<quoted>.*)'}
  - {contains: " raw_params=", pattern: '(?s) raw_params=(?P<quoted>.*)'}
  - contains: [' body="', ' text="', '"body":"', '"text":"']
    pattern: '(?: (?:body|text)=|"(?:body|text)":)"(?P<quoted>(?:[^"\\]|\\.)*)'

shared:
  - &model
    - '(?: from| candidate| provider)=(?P<provider>[\w.-]+)/(?P<model>[^\s;,]+)'
    - '(?: provider=|"provider":"|for provider "|refresh failed for |Provider )(?P<provider>[a-z][\w.-]*)(?:[":,]| is | has | \w+=|$)'
    - '(?: model=|"model":")(?P<model>[^\s"]+)'

carriers:
  # One failed attempt is logged by the runner, two lanes, the fallback loop and the reply code, each in its own frame.
  model-error:
    - contains: ["run agent end", "run_agent_end", "isError=true"]
      pattern: '(?s)(?:run.agent.end|isError=true).*?\W(?:error|rawError)\\?"?[=:][\\" ]*(?P<error>.*)'
      extract: *model
    - contains: ["failover decision", "failover_decision", "auth profile failure state updated", failoverReason]
      pattern: '(?s)(?P<error>[rR]eason(?:=|\\?":).*)'
      extract: *model
    - contains: ["candidate_failed", "skip_candidate"]
      pattern: '(?s)(?:candidate_failed|skip_candidate)(?P<error>.*)'
      extract: *model
    - contains: ["[model-fetch] ", provider-transport-fetch, "error provider="]
      pattern: '(?s)(?:-fetch\]? |^)(?:response.*? )?(?P<error>error .*|status=[45]\d\d)'
      extract: *model
    - contains: ["lane task error", "failed before reply", "FailoverError", "models failed (", "provider error before reply",
                 " outcome=error duration=", Agent run failed, "[context-overflow-diag]"]
      pattern: '(?s)(?:lane task error|ms error="?|(?:failed|error) before reply|FailoverError|(?:models|run) failed|-diag\].*? error=)(?P<error>.*)'
      except: '^\[tools\]'
      extract: *model
    - contains: " is_error=true"
      in_quotes: true
      pattern: '(?s)^\S* ?turn result \S+ \S+ is_error=true .*?result_text=(?P<error>.*)'
    # With no frame, only words that a model provider or the gateway's own summary of one would use.
    - contains:
        - LLM request
        - LLM error
        - LLM streaming response
        - app-server turn idle timed out
        - app-server attempt timed out
        - LLM connection failed
        - The model provider re
        - The configured model
        - Selected model is at capacity
        - The model is overloaded
        - servers are currently overloaded
        - server had an error while processing
        - No capacity available for model
        - The AI service
        - API rate limit reached
        - returned a billing error
        - promptError
        - rawError
        - authentication_error
        - permission_error
        - billing_error
        - rate_limit_error
        - rate_limit_exceeded
        - overloaded_error
        - server_is_overloaded
        - invalid_request_error
        - '"api_error"'
        - " api_error:"
        - '"server_error"'
        - insufficient_quota
        - usage_limit_reached
        - '"RESOURCE_EXHAUSTED"'
        - status code (no body)
        - Provider returned error
        - provider returned HTTP
        - Cloud Code Assist API error
        - Google Generative AI API error
        - Ollama API error
        - No API key found for
        - No API key for
        - No API key resolved for
        - Missing API key for
        - No credentials found for profile
        - API key not valid
        - invalid_api_key
        - Model login expired
        - Model login failed
        - authentication token has been invalidated
        - extract accountId from token
        - Incorrect API key
        - invalid x-api-key
        - Invalid bearer token
        - OAuth token refresh failed
        - OAuth token has
        - OAuth refresh failed
        - OAuth refresh token expired
        - Copilot token exchange failed
        - Token refresh failed
        - refresh_token_reused
        - Couldn't sign in to
        - redit balance is too low
        - out of credits
        - Insufficient credits
        - Insufficient Balance
        - exhausted your capacity
        - "API Error: 4"
        - "API Error: 5"
        - exceeded your current quota
        - extra usage
        - ChatGPT usage limit
        - subscription usage limit
        - usage limit reached
        - usage limit has been reached
        - usage limit exceeded
        - reached your usage limit
        - ve hit your
        - 402 Insufficient
        - used all available credits
        - models are temporarily rate-limited
        - models were rate-limited
        - request was rate-limited
        - Rate-limited — ready in
        - would exceed your account
        - Rate limit reached for
        - requires more credits
        - maximum context length
        - prompt is too long
        - context_length_exceeded
        - context_window_exceeded
        - exceeds the context window
        - exceeds the available context size
        - exceed context limit
        - "Unknown model: "
        - is in cooldown
        - No available auth profile
        - Trying next account
        - summarization failed
        - ompaction failed for
        - '"stopReason":"error"'
        - '"stopReason": "error"'
        - stopReason=error
      where: program = 'openclaw' OR pid IS NULL
      except: '(?i)\[tools\] |sync failed|embeddings? |\[ws\] (?:unauthorized|closed)'
      extract: *model
    # An error as the chat or the terminal UI shows it.
    - contains: ["HTTP 40", "HTTP 429", "HTTP 50", "HTTP 52", "run error: ", ' {"error":', ' {"type":"error"', Connection error.,
                 "Error: 40", "Error: 429", "Error: 529"]
      pattern: '(?s)^(?:\[\w+claw\] )?(?:Error: |⚠️? )?(?P<error>HTTP \d{3}(?: \w+)?: .*|run error: .*|\d{3} [{A-Z].*|Connection error\.$)'
      # Any web server's words.
      except: '^Error: \d{3} (?:Unauthorized|Forbidden|Too Many Requests|Bad Request)'
      where: program = 'openclaw' OR pid IS NULL
    # One line of a transcript's entry, as a paste has it.
    - contains: '"errorMessage":'
      pattern: '(?s)"errorMessage": ?"(?P<error>.*)'
      where: program = 'openclaw' OR pid IS NULL
