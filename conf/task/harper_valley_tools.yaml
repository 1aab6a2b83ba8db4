# Harper Valley: each caller's task as a function call.
defaults: [shared/harper_valley@_here_, shared/tools@_here_, _self_]
_target_: endow_exp.task.datasets.harper_valley_values.HarperValleyToolCallTask
tools:
  - name: check_balance
    parameters:
      type: object
      properties:
        account: { type: string, enum: [checking, savings] }
  - name: get_branch_hours
    parameters: { type: object, properties: {} }
  - name: order_checks
    parameters:
      type: object
      properties:
        address: { type: string, description: "Number, street, city, state and zip code" }
  - name: pay_bill
    parameters:
      type: object
      properties:
        company: { type: string }
        address: { type: string, description: "Number, street, city, state and zip code" }
        amount: { type: number, description: In dollars }
  - name: replace_card
    parameters:
      type: object
      properties:
        card: { type: string, enum: [credit, debit] }
  - name: reset_password
    parameters:
      type: object
      properties:
        phone: { type: string, format: phone }
  - name: schedule_appointment
    parameters:
      type: object
      properties:
        day: { type: string, enum: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday] }
        time: { type: string, format: time }
  - name: transfer_money
    parameters:
      type: object
      properties:
        amount: { type: number, description: In dollars }
        source: { type: string, enum: [checking, savings] }
        destination: { type: string, enum: [checking, savings] }
