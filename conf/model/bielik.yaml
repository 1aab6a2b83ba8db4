# Bielik 7B, the Polish model of the disfluency paper.
defaults: [flan_t5, _self_]
name: speakleash/Bielik-7B-Instruct-v0.1
