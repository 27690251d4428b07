package server

import (
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"strconv"

	"github.com/pipelark/pipelark/internal/edit"
)

// editing holds the calls of openapi/editing.yaml. Each returns what to reply with.
type editing struct{ *edit.Editor }

func (s *server) routeEditing() {
	e := editing{edit.New(s.Service.Workspace, s.Service.Reload)}
	s.handle("GET /api/connections", toRead, editCall(e.connections))
	s.handle("POST /api/connections", toEdit, editCall(e.mapConnection))

	s.handle("GET /api/pipelines/{name}/source", toEdit, editCall(e.openPipeline))
	s.handle("POST /api/pipelines/{name}/source", toEdit, editCall(e.createPipeline))
	s.handle("PUT /api/pipelines/{name}/source", toEdit, editCall(e.savePipeline))
	s.handle("POST /api/pipelines/{name}/source/check", toEdit, editCall(e.checkPipeline))
	s.handle("POST /api/pipelines/{name}/source/rename", toEdit, editCall(renameActivity))

	s.handle("GET /api/outputs/{name}", toRead, editCall(e.output))
	s.handle("POST /api/outputs/{name}", toEdit, editCall(e.createOutput))
	s.handle("POST /api/outputs/{name}/scripts", toEdit, editCall(e.saveScript))
	s.handle("PUT /api/outputs/{name}/scripts/{index}", toEdit, editCall(e.saveScript))
	s.handle("DELETE /api/outputs/{name}/scripts/{index}", toEdit, editCall(e.deleteScript))
	s.handle("POST /api/outputs/{name}/check", toEdit, editCall(e.checkScript))
}

// editCall reads the body for a call, and gives a refused edit its status.
func editCall[Body any](call func(*http.Request, Body) (any, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var body Body
		if err := decode(r, &body); err != nil {
			return err
		}
		result, err := call(r, body)
		if refused, ok := errors.AsType[*edit.Refusal](err); ok {
			return refuse(editStatus(refused.Reason), string(refused.Reason), "%s", refused.Message)
		} else if err != nil {
			return err
		}
		return reply(w, result)
	}
}

func editStatus(reason edit.Reason) int {
	switch reason {
	case edit.NotFound:
		return http.StatusNotFound
	case edit.Invalid:
		return http.StatusBadRequest
	}
	return http.StatusConflict
}

type noBody struct{}

func (e editing) connections(*http.Request, noBody) (any, error) {
	return map[string]any{"connections": e.Connections()}, nil
}

func (e editing) mapConnection(r *http.Request, mapping edit.Mapping) (any, error) {
	if err := e.MapConnection(mapping); err != nil {
		return nil, err
	}
	return e.connections(r, noBody{})
}

func sourceJSON(p *edit.Pipeline, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return struct {
		*edit.Pipeline
		Properties jsontext.Value `json:"properties"`
	}{p, p.Properties.AppendJSON(nil)}, nil
}

func (e editing) openPipeline(r *http.Request, _ noBody) (any, error) {
	return sourceJSON(e.Pipeline(r.PathValue("name")))
}

func (e editing) createPipeline(r *http.Request, _ noBody) (any, error) {
	return sourceJSON(e.CreatePipeline(r.PathValue("name")))
}

type savedDraft struct {
	Version string     `json:"version"`
	Draft   edit.Draft `json:"draft"`
}

func (e editing) savePipeline(r *http.Request, body savedDraft) (any, error) {
	return sourceJSON(e.SavePipeline(r.PathValue("name"), body.Version, body.Draft))
}

type checkedDraft struct {
	Draft  edit.Draft `json:"draft"`
	Online bool       `json:"online"`
}

func (e editing) checkPipeline(r *http.Request, body checkedDraft) (any, error) {
	return e.CheckPipeline(r.Context(), r.PathValue("name"), body.Draft, body.Online)
}

type renaming struct {
	edit.Rename
	Draft edit.Draft `json:"draft"`
}

func renameActivity(_ *http.Request, body renaming) (any, error) {
	draft, err := body.Draft.Rename(body.Rename)
	return map[string]any{"properties": jsontext.Value(draft.Properties.JSON()), "renames": draft.Renames}, err
}

func (e editing) output(r *http.Request, _ noBody) (any, error) { return e.Output(r.PathValue("name")) }

type newOutput struct {
	Pipeline string `json:"pipeline"`
}

func (e editing) createOutput(r *http.Request, body newOutput) (any, error) {
	return e.CreateOutput(r.PathValue("name"), body.Pipeline)
}

type savedScript struct {
	Version string      `json:"version"`
	Script  edit.Script `json:"script"`
}

func (e editing) saveScript(r *http.Request, body savedScript) (any, error) {
	index, err := scriptIndex(r)
	if err != nil {
		return nil, err
	}
	return e.SaveScript(r.PathValue("name"), body.Version, index, body.Script)
}

func (e editing) deleteScript(r *http.Request, _ noBody) (any, error) {
	index, err := scriptIndex(r)
	if err != nil {
		return nil, err
	}
	return e.DeleteScript(r.PathValue("name"), r.URL.Query().Get("version"), index)
}

func scriptIndex(r *http.Request) (int, error) {
	if r.PathValue("index") == "" {
		return edit.NewScript, nil
	}
	index, err := strconv.Atoi(r.PathValue("index"))
	if err != nil || index < 0 {
		return 0, badRequest("a script's index is a whole number from 0")
	}
	return index, nil
}

type checkedScript struct {
	Script edit.Script `json:"script"`
	Index  *int        `json:"index"`
	Online bool        `json:"online"`
}

func (e editing) checkScript(r *http.Request, body checkedScript) (any, error) {
	index := edit.NewScript
	if body.Index != nil {
		index = *body.Index
	}
	return e.CheckScript(r.Context(), r.PathValue("name"), index, body.Script, body.Online)
}
