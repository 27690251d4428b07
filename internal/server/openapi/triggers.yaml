# The path items for triggers, to which openapi.yaml refers.
paths:
  /api/triggers:
    get:
      operationId: listTriggers
      summary: Every trigger, Fabric schedule, output schedule and version 1 activity
      responses:
        "200":
          description: The triggers.
          content:
            application/json:
              schema:
                type: object
                required: [triggers]
                properties:
                  triggers: { type: array, items: { $ref: "#/components/schemas/Trigger" } }
        default: { $ref: "openapi.yaml#/components/responses/Error" }

  /api/triggers/{name}/start:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    post:
      operationId: startTrigger
      summary: Let a trigger fire from now on
      responses:
        "204": { description: It is started. }
        default: { $ref: "openapi.yaml#/components/responses/Error" }

  /api/triggers/{name}/stop:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    post:
      operationId: stopTrigger
      summary: Keep a trigger from firing
      responses:
        "204": { description: It is stopped. The runs that it has started go on. }
        default: { $ref: "openapi.yaml#/components/responses/Error" }

  /api/triggers/{name}/firings:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    get:
      operationId: listFirings
      summary: The firings of a schedule, or all the windows that are due, the newest first
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - { name: cursor, in: query, description: "`next` of the page before.", schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [firings]
                properties:
                  firings: { type: array, items: { $ref: "#/components/schemas/Firing" } }
                  next: { type: string, description: Missing on the last page. }
        default: { $ref: "openapi.yaml#/components/responses/Error" }

  /api/triggers/{name}/firings/{id}/rerun:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      operationId: rerunFiring
      summary: Run a firing from its first activity, with today's definitions
      description: It may be one that was missed, or a window that is due. The trigger need not be started.
      responses:
        "200": { $ref: "openapi.yaml#/components/responses/Accepted" }
        default: { $ref: "openapi.yaml#/components/responses/Error" }

components:
  schemas:
    Trigger:
      type: object
      required: [name, type, state, canStart, windowed, targets, nextFirings, problems]
      properties:
        name: { type: string }
        type: { type: string, description: "Such as ScheduleTrigger, TumblingWindowTrigger, or TimeSlices for a version 1 activity." }
        state: { type: string, enum: [Started, Stopped, Disabled], description: Disabled if its own file says so. }
        since: { type: string, format: date-time, description: When it was last started or stopped. }
        canStart: { type: boolean, description: "If not, `problems` says why." }
        windowed: { type: boolean, description: Its firings are windows. }
        targets:
          type: array
          items:
            type: object
            required: [pipelineName]
            properties:
              pipelineName: { type: string }
              activityName: { type: string, description: Of a version 1 pipeline. }
        nextFirings: { type: array, description: "The next five, whether or not it is started.", items: { type: string, format: date-time } }
        lastFiring: { $ref: "#/components/schemas/Firing" }
        problems: { type: array, items: { $ref: "openapi.yaml#/components/schemas/Diagnostic" } }

    Firing:
      type: object
      description: One moment or window, for one of a trigger's pipelines.
      required: [id, time, pipelineName, status, message, tries]
      properties:
        id: { type: string, description: Also its `triggerRunId` in Data Factory's API. }
        time: { type: string, format: date-time, description: "When it was due, or where its window starts." }
        until: { type: string, format: date-time, description: Where its window ends. }
        pipelineName: { type: string }
        status:
          type: string
          description: That of its latest run, or one of the last four. It is Failed without a run if none could be made.
          enum: [Queued, InProgress, Succeeded, Failed, TimedOut, Cancelled, Interrupted, Missed, Due, Waiting, OutcomeUnknown]
        message: { type: string, description: "Why it failed, was missed or waits." }
        runId: { type: string, description: "Its latest run, which may have been pruned." }
        tries: { type: integer, description: How many runs it has had. }
        retryAt: { type: string, format: date-time, description: "When `retryPolicy` runs it again, if the trigger is started." }
