package wire

// Option codes whether an optional part is there, and returns that. If it is,
// the caller codes its value next:
//
//	if c.Option(tagExpiry, o.Expiry != 0) {
//		wire.Int(c, &o.Expiry)
//	}
//
// An option that is there is stored as its tag, which is above 0, and needs
// Level2. One that is absent takes no room. A type's options follow its other
// fields, never change their tags or their order, and end with EndOptions.
func (c *Codec) Option(tag int64, present bool) bool {
	if c.dec != nil {
		present = c.dec.level >= Level2 && c.dec.peek() == tag
	}
	if present {
		c.Need(Level2)
		Int(c, &tag)
	}
	return present
}

// Flag codes a boolean as an Option that has no value.
func (c *Codec) Flag(tag int64, v *bool) {
	present := c.Option(tag, *v)
	if c.dec != nil {
		*v = present
	}
}

// EndOptions ends a run of options, which may be empty. In decoding, a tag that
// no Option has taken is an error, since skipping it would change the meaning.
func (c *Codec) EndOptions() {
	if c.Level() >= Level2 {
		tag := 0
		Int(c, &tag)
		c.Check(tag == 0, "an option has an unknown tag")
	}
}
