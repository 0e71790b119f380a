- {id: ferry, input: Where does the ferry leave from?, checks: [{type: contains, value: pier 4}]}
- {id: chandlery, input: When does the chandlery close?, checks: [{type: contains, value: "17:30"}]}
- {id: signature, input: Good morning!, checks: [{type: contains, value: Harbour desk}]}
- id: tide-tuesday
  input: When is high tide on Tuesday?
  real_tools: true
  checks: [{type: contains, value: "07:00"}]
- id: tide-friday
  input: When is high tide on Friday?
  real_tools: true
  checks: [{type: contains, value: "09:30"}]
