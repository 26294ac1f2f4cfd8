# The scenarios' composites: a legacy one with a claim, and a namespaced one.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xapps.legacy.example.org
spec:
  group: legacy.example.org
  names: { kind: XApp, plural: xapps }
  claimNames: { kind: App, plural: apps }
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                image: { type: string }
                cpu: { type: string }
            status:
              type: object
              properties:
                taskDefinitionArn: { type: string }
                isRegistered: { type: boolean }
                isServing: { type: boolean }
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: apps.example.org
spec:
  group: example.org
  scope: Namespaced
  names: { kind: App, plural: apps }
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                image: { type: string }
                cpu: { type: string }
            status:
              type: object
              properties:
                taskDefinitionArn: { type: string }
                isRegistered: { type: boolean }
                isServing: { type: boolean }
---
# What each of those may nest.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xstores.legacy.example.org
spec:
  group: legacy.example.org
  names: { kind: XStore, plural: xstores }
  versions:
    - { name: v1, served: true, referenceable: true, schema: { openAPIV3Schema: { type: object } } }
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: stores.example.org
spec:
  group: example.org
  scope: Namespaced
  names: { kind: Store, plural: stores }
  versions:
    - { name: v1, served: true, referenceable: true, schema: { openAPIV3Schema: { type: object } } }
---
# Only a cluster-scoped composite of Crossplane 2 can compose both of the provider's API groups.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: platforms.example.org
spec:
  group: example.org
  scope: Cluster
  names: { kind: Platform, plural: platforms }
  versions:
    - name: v1
      served: true
      referenceable: true
      schema: { openAPIV3Schema: { type: object, properties: { spec: { type: object } } } }
