# The `predict` function of endow_exp.run_sweep, which selects this option itself.
_target_: endow_exp.model.function.FunctionModel
name: predict
function_id: null # new for each call of run_sweep
class_names: [] # the label of each class index that the function may return
