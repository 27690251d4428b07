package server

import (
	"encoding/json/v2"
	"strings"
)

// factoryFiles are the pipelines that most tests serve.
var factoryFiles = map[string]string{
	"pipelark.yaml": "connections:\n  Local: sqlite:local.db\n",

	"pipeline/Quick.json": `{"name": "Quick", "properties": {"description": "Keeps a number.", "folder": {"name": "Small/Ones"},
		"parameters": {"n": {"type": "int", "defaultValue": 9007199254740993}, "o": {"type": "object", "defaultValue": {"a": [1]}}},
		"variables": {"kept": {"type": "Integer"}},
		"activities": [{"name": "Keep", "type": "SetVariable", "typeProperties": {"variableName": "kept", "value": "@pipeline().parameters.n"}}]}}`,

	"pipeline/Hold.json": `{"name": "Hold", "properties": {"concurrency": 1,
		"activities": [{"name": "Pause", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 3600}}]}}`,

	"pipeline/Parent.json": `{"name": "Parent", "properties": {"activities": [{"name": "Call", "type": "ExecutePipeline",
		"typeProperties": {"pipeline": {"referenceName": "Hold", "type": "PipelineReference"}, "waitOnCompletion": false}},
		{"name": "Pause", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 3600}}]}}`,

	"pipeline/Loop.json": `{"name": "Loop", "properties": {"parameters": {"n": {"type": "int", "defaultValue": 2}}, "activities": [
		{"name": "Handle", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 0}, "dependsOn": [{"activity": "Each", "dependencyConditions": ["Failed"]}]},
		{"name": "Each", "type": "ForEach", "typeProperties": {"isSequential": true, "items": {"value": "@range(0, pipeline().parameters.n)", "type": "Expression"}, "activities": [
			{"name": "Sift", "type": "Filter", "typeProperties": {"items": "@createArray(item())", "condition": "@true"}}]}}]}}`,

	// It fails at Read until Mend has run.
	"pipeline/Flaky.json": `{"name": "Flaky", "properties": {"parameters": {"day": {"type": "string", "defaultValue": "Monday"}, "key": {"type": "SecureString", "defaultValue": ""}}, "activities": [
		{"name": "First", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 0}},
		{"name": "Read", "type": "Script", "linkedServiceName": {"referenceName": "Local", "type": "LinkedServiceReference"}, "dependsOn": [{"activity": "First"}],
			"typeProperties": {"scripts": [{"type": "Query", "text": "SELECT count(*) + length('@{pipeline().parameters.key}') AS n FROM mended"}]}}]}}`,

	"pipeline/Mend.json": `{"name": "Mend", "properties": {"activities": [{"name": "Create", "type": "Script",
		"linkedServiceName": {"referenceName": "Local", "type": "LinkedServiceReference"}, "typeProperties": {"scripts": [{"type": "NonQuery", "text": "CREATE TABLE mended(a)"}]}}]}}`,

	"pipeline/Unmapped.json": `{"name": "Unmapped", "properties": {"activities": [{"name": "Ask", "type": "Script",
		"linkedServiceName": {"referenceName": "Elsewhere", "type": "LinkedServiceReference"}, "typeProperties": {"scripts": [{"type": "Query", "text": "SELECT 1"}]}}]}}`,

	"pipeline/Secretive.json": `{"name": "Secretive", "properties": {
		"parameters": {"key": {"type": "SecureString", "defaultValue": "hush-1"}, "password": {"type": "string", "defaultValue": "hush-2"}, "plain": {"type": "string", "defaultValue": "open"}},
		"variables": {"v": {"type": "String"}},
		"activities": [
			{"name": "Hide", "type": "SetVariable", "policy": {"secureInput": true}, "userProperties": [{"name": "a", "value": "hush-3"}], "typeProperties": {"variableName": "v", "value": "hush-4"}},
			{"name": "Tell", "type": "Fail", "typeProperties": {"errorCode": "1", "message": "@concat(pipeline().parameters.key, pipeline().parameters.password)"}}]}}`,

	"linkedService/Local.json":     `{"name": "Local", "properties": {"type": "PostgreSqlV2", "typeProperties": {}}}`,
	"linkedService/Elsewhere.json": `{"name": "Elsewhere", "properties": {"type": "PostgreSqlV2", "typeProperties": {}}}`,
}

// queryWith returns the body of a query over all time, with more members.
func queryWith(members ...string) string {
	return "{" + strings.Join(append(members, `"lastUpdatedAfter": "0001-01-01T00:00:00", "lastUpdatedBefore": "9999-12-31T23:59:59.9999999Z"`), ", ") + "}"
}

func filters(operand, operator string, values ...string) string {
	text, _ := json.Marshal([]any{map[string]any{"operand": operand, "operator": operator, "values": values}})
	return `"filters": ` + string(text)
}
