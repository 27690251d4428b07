# The calls that edit a factory's files.
paths:
  /api/connections:
    get:
      operationId: listConnections
      summary: The linked services and mapped names, without their URLs
      responses:
        "200": { $ref: "#/components/responses/Connections" }
        default: &error { $ref: "openapi.yaml#/components/responses/Error" }
    post:
      operationId: mapConnection
      summary: Map a connection in pipelark.yaml, and give a new name a linked service
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name, url]
              properties:
                name: { type: string }
                url: { type: string, description: "One with a password is refused; write `${VAR}` in its place." }
                replace: { type: boolean, description: The name may be mapped already. }
      responses:
        "200": { $ref: "#/components/responses/Connections" }
        default: *error

  /api/pipelines/{name}/source:
    parameters:
      - &name { name: name, in: path, required: true, schema: { type: string } }
    get:
      operationId: openPipeline
      summary: A pipeline as its file has it now
      responses: &source
        "200":
          description: The pipeline.
          content: { application/json: { schema: { $ref: "#/components/schemas/Source" } } }
        default: *error
    post:
      operationId: createPipeline
      summary: Write the file of a new, empty pipeline
      responses: *source
    put:
      operationId: savePipeline
      summary: Rewrite what differs in a pipeline's file
      description: Refused with 409 and the code `FileChanged` unless the file is still at this version.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [version, draft]
              properties:
                version: { type: string }
                draft: { $ref: "#/components/schemas/Draft" }
      responses: *source

  /api/pipelines/{name}/source/check:
    parameters: [*name]
    post:
      operationId: checkDraft
      summary: Check a pipeline that is not saved yet
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [draft]
              properties:
                draft: { $ref: "#/components/schemas/Draft" }
                online: &online { type: boolean, description: Also have the databases validate the SQL. Nothing is executed. }
      responses: &verdict
        "200":
          description: What the check has found.
          content: { application/json: { schema: { $ref: "#/components/schemas/Verdict" } } }
        default: *error

  /api/pipelines/{name}/source/rename:
    parameters: [*name]
    post:
      operationId: renameActivity
      summary: Rename an activity in a draft, and mend the references to it
      description: Nothing is saved.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [draft, from, to]
              properties:
                draft: { $ref: "#/components/schemas/Draft" }
                from: { type: string }
                to: { type: string }
      responses:
        "200":
          description: The draft after that.
          content: { application/json: { schema: { $ref: "#/components/schemas/Draft" } } }
        default: *error

  /api/outputs/{name}:
    parameters: [*name]
    get:
      operationId: getOutput
      summary: An output's scripts as they are written
      responses: &output
        "200":
          description: The output.
          content: { application/json: { schema: { $ref: "#/components/schemas/Output" } } }
        default: *error
    post:
      operationId: createOutput
      summary: Add an output without scripts to pipelark.yaml
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [pipeline]
              properties:
                pipeline: { type: string }
      responses: *output

  /api/outputs/{name}/scripts:
    parameters: [*name]
    post:
      operationId: addScript
      summary: Add a script to an output
      requestBody: &script
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [version, script]
              properties:
                version: { type: string }
                script: { $ref: "#/components/schemas/Script" }
      responses: *output

  /api/outputs/{name}/scripts/{index}:
    parameters:
      - *name
      - { name: index, in: path, required: true, description: From 0., schema: { type: integer, minimum: 0 } }
    put:
      operationId: saveScript
      summary: Change a script, in pipelark.yaml or in its own file
      requestBody: *script
      responses: *output
    delete:
      operationId: deleteScript
      summary: Take a script out of pipelark.yaml. Its file stays.
      parameters:
        - { name: version, in: query, required: true, schema: { type: string } }
      responses: *output

  /api/outputs/{name}/check:
    parameters: [*name]
    post:
      operationId: checkScript
      summary: Check a script that is not saved yet
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [script]
              properties:
                script: { $ref: "#/components/schemas/Script" }
                index: { type: integer, minimum: 0, description: "The script that it would replace, whose parameters then count." }
                online: *online
      responses: *verdict

components:
  responses:
    Connections:
      description: The connections, by name.
      content:
        application/json:
          schema:
            type: object
            required: [connections]
            properties:
              connections: { type: array, items: { $ref: "#/components/schemas/Connection" } }

  schemas:
    Connection:
      type: object
      required: [name, kind, product, mapped]
      properties:
        name: { type: string }
        kind: { type: string, enum: [database, store, other] }
        product: { type: string, description: "Such as `PostgreSQL`, or else the linked service's type." }
        dialect: { type: string, description: The scheme of a database's URL. }
        mapped: { type: boolean }

    Source:
      type: object
      required: [name, file, version, fabric, loaded, properties]
      properties:
        name: { type: string }
        file: { type: string }
        version: { type: string }
        fabric: { type: boolean, description: Its activities name their connections in `externalReferences`. }
        loaded: { type: boolean, description: False while runs use an earlier version. }
        properties: { $ref: "#/components/schemas/Properties" }

    Properties:
      type: object
      description: |
        A pipeline's properties in Azure's JSON. Each secret is replaced by a mask, `**********:` and 16 digits, which
        stands for it wherever it is moved, for as long as the server runs and the file has that secret.
      additionalProperties: true

    Draft:
      type: object
      additionalProperties: false
      required: [properties]
      properties:
        properties: { $ref: "#/components/schemas/Properties" }
        renames:
          type: array
          description: As the last renaming gave them. They are applied to what is behind the masks.
          items:
            type: object
            required: [from, to]
            properties:
              from: { type: string }
              to: { type: string }

    Verdict:
      type: object
      required: [findings, validated, skipped]
      properties:
        findings: { type: array, items: { $ref: "#/components/schemas/Finding" } }
        validated: { type: integer, description: The blocks of SQL that a database has validated. }
        skipped: { type: integer, description: Those that none could. }

    Finding:
      type: object
      required: [severity, code, message, path]
      properties:
        severity: { type: string, enum: [error, warning] }
        code: { type: string }
        message: { type: string }
        hint: { type: string }
        path:
          type: array
          description: The keys and indexes that lead to the value, such as `activities, 0, typeProperties, scripts, 1, text`.
          items: { type: string }
        span:
          type: object
          description: The part of a string that it is about, in UTF-16 code units.
          required: [from, to]
          properties:
            from: { type: integer }
            to: { type: integer }

    Output:
      type: object
      required: [name, pipeline, version, scripts]
      properties:
        name: { type: string }
        pipeline: { type: string }
        version: { type: string, description: Of this output and its SQL files. }
        scripts:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Script"
              - type: object
                properties:
                  name: { type: string }
                  file: { type: string, description: The file that holds its SQL. }
                  locked: { type: string, description: Why that file is neither shown nor changed. }

    Script:
      type: object
      required: [when, connection, runs, sql]
      properties:
        when: { type: string, enum: [before-ingest, after-publish] }
        connection: { type: string }
        runs: { type: string, enum: [manual, scheduled, both] }
        sql: { type: string }
