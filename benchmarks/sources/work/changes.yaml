databaseChangeLog:
  - changeSet:
      id: items
      author: bench
      changes:
        - createTable:
            tableName: item
            columns:
              - column: {name: id, type: int}
              - column: {name: name, type: varchar(50)}
        - loadData: {tableName: item, file: items.csv}
