package incident

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

type listed struct {
	incidents []Incident
	err       error
}

func (l listed) Incidents(context.Context) ([]Incident, error) { return l.incidents, l.err }

func TestLookupSaysHowToOpenAnIncidentOnlyWhereThereAreNone(t *testing.T) {
	const hint = "investigate --service"
	_, err := Lookup(t.Context(), listed{}, "INC-1")
	require.ErrorIs(t, err, ErrNotFound)
	require.ErrorContains(t, err, hint)

	for _, source := range []listed{{incidents: []Incident{{ID: "INC-2"}}}, {err: errors.New("down")}} {
		_, err = Lookup(t.Context(), source, "INC-1")
		require.ErrorIs(t, err, ErrNotFound)
		require.NotContains(t, err.Error(), hint)
	}
}
