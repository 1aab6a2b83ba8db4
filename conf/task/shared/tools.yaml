language: ${language.code}
date_order: null # day_first or month_first, for dates such as 3/5/2027
max_tokens: 200
# Precedes `prompt` unless the tools are sent to a server as `tools`.
tools_prompt: |-
  You can call these functions:
  {tools}

  Reply with one JSON object and nothing else: {"name": "FUNCTION", "arguments": {"PARAMETER": "VALUE"}}. If no function applies, reply {"name": null}.
prompt: |-
  Here is the transcript of a conversation.

  {transcript}

  Call the one function that does what is requested. Leave out any argument that the conversation does not give.
