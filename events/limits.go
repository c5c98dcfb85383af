package events

// Limits on input. Each is far above real use; past one, input is refused.
const (
	// MaxNameBytes bounds names, keys and other tokens.
	MaxNameBytes = 4096
	// MaxTextBytes bounds notes, reasons, signatures and each open JSON object.
	MaxTextBytes = 1 << 20
	// MaxDepth bounds the nesting of JSON and msgpack.
	MaxDepth = 32
	// MaxSamples bounds the observations of one result and the cases of one plan.
	MaxSamples = 1_000_000
	// MaxShards bounds the shards of one run.
	MaxShards = 1024
	// MaxEventBytes bounds one stored event.
	MaxEventBytes = 16 << 20
	// MaxLineBytes bounds one event or document written as JSON.
	MaxLineBytes = 64 << 20
	// MaxBatchEvents and MaxBatchBytes bound one batch, before compression.
	MaxBatchEvents = 5_000_000
	MaxBatchBytes  = 2 << 30
)
