# Packets lost in bursts, and played as silence.
_target_: endow_exp.noise.packet_loss.PacketLoss
rates: [0.1, 0.2, 0.3, 0.45, 0.6]
packet_ms: 20
burst: 3
