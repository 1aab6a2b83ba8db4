# Harper Valley: the typed fields of each caller's task.
defaults: [shared/harper_valley@_here_, shared/fields@_here_, _self_]
_target_: endow_exp.task.datasets.harper_valley_values.HarperValleyFieldTask
fields:
  amount: { type: money, question: "What is the amount of money?" }
  balance: { type: money, question: "What is the account balance?" }
  time: { type: time, question: "At what time is the appointment?" }
  phone: { type: phone, question: "What is the caller's phone number?" }
  address: { type: text, question: "What is the full address, with the zip code?" }
  company: { type: text, question: "What is the name of the company to pay?" }
  day:
    question: On what day is the appointment?
    choices: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  card: { question: "Which card is replaced?", choices: [credit, debit] }
  account: { question: "Which account is checked?", choices: [checking, savings] }
  source: { question: "From which account is the money transferred?", choices: [checking, savings] }
  destination: { question: "To which account is the money transferred?", choices: [checking, savings] }
