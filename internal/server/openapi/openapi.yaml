openapi: 3.1.0
info:
  title: Pipelark
  version: "1"
  license: { name: Apache-2.0, identifier: Apache-2.0 }
  description: |
    What Pipelark adds to the run-control APIs of Data Factory, Synapse and Fabric. The console uses nothing else.

    Numbers keep every digit in both directions, so read parameters, inputs and outputs with a parser that does too.
    Secrets are masked in every reply.
security:
  - token: []

paths:
  /api/session:
    get:
      operationId: getSession
      summary: The factory, and what the caller's token allows
      responses:
        "200":
          description: The session.
          content: { application/json: { schema: { $ref: "#/components/schemas/Session" } } }
        default: { $ref: "#/components/responses/Error" }

  /api/pipelines:
    get:
      operationId: listPipelines
      summary: Every pipeline and output
      responses:
        "200":
          description: The pipelines, by name.
          content:
            application/json:
              schema:
                type: object
                required: [pipelines]
                properties:
                  pipelines: { type: array, items: { $ref: "#/components/schemas/PipelineSummary" } }
        default: { $ref: "#/components/responses/Error" }

  /api/pipelines/{name}:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    get:
      operationId: getPipeline
      summary: One pipeline or output, as it would run now
      responses:
        "200":
          description: The pipeline.
          content: { application/json: { schema: { $ref: "#/components/schemas/Pipeline" } } }
        default: { $ref: "#/components/responses/Error" }

  /api/runs:
    get:
      operationId: listRuns
      summary: Runs, the newest first
      parameters:
        - { name: pipeline, in: query, schema: { type: string } }
        - name: status
          in: query
          description: May be repeated.
          schema: { type: array, items: { $ref: "#/components/schemas/Status" } }
        - { name: trigger, in: query, description: The name in `invokedBy`., schema: { type: string } }
        - { name: after, in: query, description: Runs that started then or later., schema: { type: string, format: date-time } }
        - { name: before, in: query, description: Runs that started then or earlier., schema: { type: string, format: date-time } }
        - { name: parent, in: query, description: "The children of this run, or with `none` the runs that have no parent.", schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - { name: cursor, in: query, description: "`next` of the page before.", schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties:
                  runs: { type: array, items: { $ref: "#/components/schemas/RunSummary" } }
                  next: { type: string, description: Missing on the last page. }
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: startRun
      summary: Start a run
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [pipelineName]
              properties:
                pipelineName: { type: string }
                parameters: { $ref: "#/components/schemas/Arguments" }
      responses:
        "200": { $ref: "#/components/responses/Accepted" }
        default: { $ref: "#/components/responses/Error" }

  /api/runs/{id}:
    parameters:
      - $ref: "#/components/parameters/RunId"
    get:
      operationId: getRun
      summary: A run and its attempts, without their inputs and outputs
      parameters:
        - { name: If-None-Match, in: header, description: The ETag of an earlier reply., schema: { type: string } }
      responses:
        "200":
          description: The run.
          headers:
            ETag: { required: true, schema: { type: string } }
          content: { application/json: { schema: { $ref: "#/components/schemas/Run" } } }
        "304": { description: Nothing has changed. }
        default: { $ref: "#/components/responses/Error" }

  /api/runs/{id}/activities/{activityRunId}:
    parameters:
      - $ref: "#/components/parameters/RunId"
      - { name: activityRunId, in: path, required: true, schema: { type: string } }
    get:
      operationId: getAttempt
      summary: One attempt, with its input and output
      responses:
        "200":
          description: The attempt.
          content: { application/json: { schema: { $ref: "#/components/schemas/AttemptRecord" } } }
        default: { $ref: "#/components/responses/Error" }

  /api/runs/{id}/definition:
    parameters:
      - $ref: "#/components/parameters/RunId"
    get:
      operationId: getRunDefinition
      summary: The pipeline as the run found it
      responses:
        "200":
          description: Its activities.
          content:
            application/json:
              schema:
                type: object
                required: [activities]
                properties:
                  activities: { type: array, items: { $ref: "#/components/schemas/Activity" } }
        default: { $ref: "#/components/responses/Error" }

  /api/runs/{id}/record:
    parameters:
      - $ref: "#/components/parameters/RunId"
    get:
      operationId: getRunRecord
      summary: What `pipelark runs show --json` prints
      responses:
        "200":
          description: The whole record.
          content: { application/json: { schema: { $ref: "#/components/schemas/RunRecord" } } }
        default: { $ref: "#/components/responses/Error" }

  /api/runs/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/RunId"
    post:
      operationId: cancelRun
      summary: Ask for a run to be cancelled
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                recursive: { type: boolean, description: Also cancel the children that it does not wait for. }
      responses:
        "204": { description: The run ends once its activities have stopped. }
        default: { $ref: "#/components/responses/Error" }

  /api/runs/{id}/rerun:
    parameters:
      - $ref: "#/components/parameters/RunId"
    post:
      operationId: rerun
      summary: Run again with today's definitions, by default from the failure
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                from: { type: string, description: Start at the activity with this name. }
                all: { type: boolean, description: Start at the beginning. }
                parameters:
                  $ref: "#/components/schemas/Arguments"
                  description: The run's `maskedParameters`, which history does not keep.
      responses:
        "200": { $ref: "#/components/responses/Accepted" }
        default: { $ref: "#/components/responses/Error" }

  /callbacks/{run}/{attempt}/{signature}:
    parameters:
      - { name: run, in: path, required: true, schema: { type: string } }
      - { name: attempt, in: path, required: true, schema: { type: string } }
      - { name: signature, in: path, required: true, schema: { type: string } }
    post:
      operationId: callBack
      summary: End a WebHook activity
      description: This is the `callBackUri` that the activity sent. Its signature stands in for the token.
      security: []
      requestBody:
        content: { application/json: { schema: {} } }
      responses:
        "200": { description: The activity has the body. }
        default: { $ref: "#/components/responses/Error" }

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the process answers
      security: []
      responses:
        "200": { description: It does., content: { text/plain: { schema: { type: string } } } }

  /readyz:
    get:
      operationId: getReadiness
      summary: Whether new runs are taken
      security: []
      responses:
        "200": { description: They are., content: { text/plain: { schema: { type: string } } } }
        "503": { description: They are not., content: { text/plain: { schema: { type: string } } } }

  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      responses:
        "200": { description: The metrics., content: { text/plain: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Error" }

  # The path items of triggers.yaml and editing.yaml.

  /api/triggers: { $ref: "triggers.yaml#/paths/~1api~1triggers" }
  /api/triggers/{name}/start: { $ref: "triggers.yaml#/paths/~1api~1triggers~1{name}~1start" }
  /api/triggers/{name}/stop: { $ref: "triggers.yaml#/paths/~1api~1triggers~1{name}~1stop" }
  /api/triggers/{name}/firings: { $ref: "triggers.yaml#/paths/~1api~1triggers~1{name}~1firings" }
  /api/triggers/{name}/firings/{id}/rerun: { $ref: "triggers.yaml#/paths/~1api~1triggers~1{name}~1firings~1{id}~1rerun" }

  /api/connections: { $ref: "editing.yaml#/paths/~1api~1connections" }
  /api/pipelines/{name}/source: { $ref: "editing.yaml#/paths/~1api~1pipelines~1{name}~1source" }
  /api/pipelines/{name}/source/check: { $ref: "editing.yaml#/paths/~1api~1pipelines~1{name}~1source~1check" }
  /api/pipelines/{name}/source/rename: { $ref: "editing.yaml#/paths/~1api~1pipelines~1{name}~1source~1rename" }
  /api/outputs/{name}: { $ref: "editing.yaml#/paths/~1api~1outputs~1{name}" }
  /api/outputs/{name}/scripts: { $ref: "editing.yaml#/paths/~1api~1outputs~1{name}~1scripts" }
  /api/outputs/{name}/scripts/{index}: { $ref: "editing.yaml#/paths/~1api~1outputs~1{name}~1scripts~1{index}" }
  /api/outputs/{name}/check: { $ref: "editing.yaml#/paths/~1api~1outputs~1{name}~1check" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }

  parameters:
    RunId: { name: id, in: path, required: true, schema: { type: string } }

  responses:
    Accepted:
      description: The run is in the journal, and will be carried out.
      content:
        application/json:
          schema:
            type: object
            required: [runId]
            properties:
              runId: { type: string }
    Error:
      description: The call has changed nothing.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            code: { type: string }
            message: { type: string }
            details: { type: array, items: { $ref: "#/components/schemas/Diagnostic" } }

    Diagnostic:
      type: object
      required: [severity, code, message]
      properties:
        severity: { type: string, enum: [error, warning] }
        code: { type: string }
        message: { type: string }
        hint: { type: string }
        in: { type: string, description: "The way from the pipeline to the place, such as `Load > Each > Copy`." }
        file: { type: string }
        line: { type: integer }
        column: { type: integer }
        fix: { type: string, description: The lines of pipelark.yaml that would resolve it. }

    Session:
      type: object
      required: [factory, version, canRun, canEdit, problems]
      properties:
        factory: { type: string }
        version: { type: string }
        canRun: { type: boolean }
        canEdit: { type: boolean }
        problems:
          type: array
          description: Why the latest change to the files was not taken. Until it is, the earlier definitions hold.
          items: { $ref: "#/components/schemas/Diagnostic" }

    PipelineSummary:
      type: object
      required: [name, folder, kind, ready, needs]
      properties:
        name: { type: string }
        folder: { type: string, description: Empty at the top. }
        kind: { type: string, enum: [pipeline, output] }
        description: { type: string }
        ready: { type: boolean, description: It can run with its defaults. }
        needs:
          type: array
          description: What it lacks for that. Kind and name make a phrase, such as `connection Warehouse` or `parameter day`.
          items:
            type: object
            required: [kind, name]
            properties:
              kind: { type: string }
              name: { type: string }
        lastRun: { $ref: "#/components/schemas/RunSummary" }

    Pipeline:
      allOf:
        - $ref: "#/components/schemas/PipelineSummary"
        - type: object
          required: [file, parameters, activities, diagnostics]
          properties:
            file: { type: string }
            parameters: { type: array, items: { $ref: "#/components/schemas/Parameter" } }
            activities: { type: array, items: { $ref: "#/components/schemas/Activity" } }
            diagnostics: { type: array, items: { $ref: "#/components/schemas/Diagnostic" } }

    Parameter:
      type: object
      required: [name, type, secret, hasDefault]
      properties:
        name: { type: string }
        type: { type: string, enum: [String, SecureString, Int, Float, Bool, Array, Object] }
        secret: { type: boolean, description: Its value is masked in history. }
        hasDefault: { type: boolean }
        default: { description: Missing if there is none or it is secret. Leave a parameter out to get its default. }

    Arguments:
      type: object
      description: Values by parameter name. For a type other than String, a string is read as JSON.
      additionalProperties: true

    Activity:
      type: object
      description: In a list, each activity comes after those that it depends on.
      required: [name, type, dependsOn, bodies, definition]
      properties:
        name: { type: string }
        type: { type: string }
        description: { type: string }
        inactive: { type: boolean }
        calls: { type: string, description: The pipeline that it executes or invokes. }
        dependsOn:
          type: array
          items:
            type: object
            required: [activity, conditions]
            properties:
              activity: { type: string }
              conditions: { type: array, items: { type: string, enum: [Succeeded, Failed, Completed, Skipped] } }
        bodies: { type: array, items: { $ref: "#/components/schemas/Body" } }
        definition: { description: "Its JSON as written, without the activities inside it." }

    Body:
      type: object
      description: One list of activities in a container.
      required: [key, label, activities]
      properties:
        key: { type: string, enum: [activities, ifTrueActivities, ifFalseActivities, cases, defaultActivities] }
        label: { type: string, description: "Such as `if true` or `case a`; empty in a loop." }
        activities: { type: array, items: { $ref: "#/components/schemas/Activity" } }

    Status:
      type: string
      enum: [Queued, InProgress, Succeeded, Failed, TimedOut, Cancelled, Skipped, Inactive, Interrupted]

    RunSummary:
      type: object
      required: [runId, pipelineName, status, message, runStart, invokedBy]
      properties:
        runId: { type: string }
        pipelineName: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        message: { type: string }
        runStart: { type: string, format: date-time }
        runEnd: { type: string, format: date-time }
        parentRunId: { type: string }
        rerunOf: { type: string }
        invokedBy:
          type: object
          required: [invokedByType, name]
          properties:
            invokedByType: { type: string, description: "Such as Manual, ScheduleTrigger or PipelineActivity." }
            name: { type: string }

    Run:
      allOf:
        - $ref: "#/components/schemas/RunSummary"
        - type: object
          required: [cancelling, parameters, maskedParameters, variables, warnings, reruns, iterations, attempts]
          properties:
            cancelling: { type: boolean, description: "It has been asked to stop, and has not yet." }
            parentPipelineName: { type: string }
            parameters: { type: object, additionalProperties: true }
            maskedParameters: { type: array, items: { type: string }, description: A rerun may need these again. }
            variables: { type: object, additionalProperties: true, description: Empty until the run ends. }
            returnValue: {}
            warnings: { type: array, items: { type: string } }
            reruns: { type: array, items: { $ref: "#/components/schemas/RunSummary" }, description: The newest first. }
            iterations: { type: array, items: { $ref: "#/components/schemas/Iteration" }, description: In the order they started. }
            attempts: { type: array, items: { $ref: "#/components/schemas/Attempt" }, description: In the order they started. }

    Iteration:
      type: object
      description: One round of a ForEach or an Until.
      required: [path, status]
      properties:
        path: { type: string, examples: ["Each[2]"] }
        of: { type: integer, description: How many items a ForEach has. }
        status: { $ref: "#/components/schemas/Status" }

    Attempt:
      type: object
      description: One try of one iteration of an activity, or the note that it was skipped.
      required: [activityRunId, path, activityName, activityType, retryAttempt, status, activityRunStart]
      properties:
        activityRunId: { type: string }
        path: { type: string, examples: ["Each[2]/Get"] }
        activityName: { type: string }
        activityType: { type: string }
        retryAttempt: { type: integer }
        status: { $ref: "#/components/schemas/Status" }
        activityRunStart: { type: string, format: date-time }
        activityRunEnd: { type: string, format: date-time }
        error: { $ref: "#/components/schemas/Failure" }
        childRunId: { type: string }
        stubbed: { type: boolean }
        reused:
          $ref: "#/components/schemas/Status"
          description: How it ended in the earlier run, if a rerun took it over. Its status is then Skipped.

    Failure:
      type: object
      required: [errorCode, message, failureType, target]
      properties:
        errorCode: { type: string }
        message: { type: string }
        failureType: { type: string }
        target: { type: string }

    AttemptRecord:
      type: object
      required: [activityRunId, path, activityName, activityType, retryAttempt, status, input, output, error, activityRunStart, activityRunEnd, durationInMs]
      properties:
        activityRunId: { type: string }
        path: { type: string }
        activityName: { type: string }
        activityType: { type: string }
        retryAttempt: { type: integer }
        status: { $ref: "#/components/schemas/Status" }
        input: {}
        output: {}
        error: { oneOf: [{ $ref: "#/components/schemas/Failure" }, { type: "null" }] }
        activityRunStart: { type: string, format: date-time }
        activityRunEnd: { type: [string, "null"], format: date-time }
        durationInMs: { type: [integer, "null"] }
        childRunId: { type: string }
        stubbed: { type: boolean }
        reused: { $ref: "#/components/schemas/Status" }

    RunRecord:
      type: object
      required: [runId, pipelineName, status, message, runGroupId, runStart, runEnd, durationInMs, parameters, variables, returnValue, warnings, activities]
      properties:
        runId: { type: string }
        pipelineName: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        message: { type: string }
        runGroupId: { type: string }
        rerunOf: { type: string }
        parentRunId: { type: string }
        runStart: { type: string, format: date-time }
        runEnd: { type: [string, "null"], format: date-time }
        durationInMs: { type: [integer, "null"] }
        parameters: { type: object, additionalProperties: true }
        variables: { type: object, additionalProperties: true }
        returnValue: {}
        warnings: { type: array, items: { type: string } }
        activities: { type: array, items: { $ref: "#/components/schemas/AttemptRecord" } }
