package board

import "github.com/tiebreakdb/tiebreak/internal/value/boarddef"

// Other names for parts of package boarddef.
type (
	Definition = boarddef.Definition
	Field      = boarddef.Field
)

// Other names for limits of package boarddef.
const (
	MaxFields = boarddef.MaxFields
	MaxText   = boarddef.MaxText
)

// ParseDefinition is boarddef.Parse.
var ParseDefinition = boarddef.Parse
