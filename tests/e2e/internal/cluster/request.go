package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// Request is one call to the API server. By default it is the administrator's GET.
type Request struct {
	Method      string
	Path        string
	Body        any
	ContentType string
	Token       string
}

// Response is what came back. Err is set for any status but a success.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	Err    error
}

// Do sends a request exactly once, where client-go would retry and so hide a failure.
func (c *Cluster) Do(r Request) Response {
	var body []byte
	if r.Body != nil {
		var err error
		if body, err = json.Marshal(r.Body); err != nil {
			return Response{Err: err}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, r.Method, c.config.Host+r.Path, bytes.NewReader(body))
	if err != nil {
		return Response{Err: err}
	}
	request.Header.Set("Content-Type", cmp.Or(r.ContentType, "application/json"))
	if r.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.Token)
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return Response{Err: err}
	}
	defer reply.Body.Close()
	response := Response{Status: reply.StatusCode, Header: reply.Header}
	response.Body, response.Err = io.ReadAll(reply.Body)
	if reply.StatusCode >= http.StatusMultipleChoices {
		status := struct{ Message string }{string(response.Body)}
		_ = json.Unmarshal(response.Body, &status) // The aggregator's errors are plain text.
		response.Err = fmt.Errorf("%s: %s", reply.Status, status.Message)
	}
	return response
}
