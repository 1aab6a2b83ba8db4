# Field accuracy, overall and for each field, for task=extract.
_target_: endow_exp.metric.fields.FieldMetric
language: ${language.code}
date_order: ${oc.select:task.date_order,null}
fields: ${oc.select:task.fields,{}}
