//go:build invariants

package invariants

// Enabled says whether this build has the tag "invariants".
const Enabled = true
