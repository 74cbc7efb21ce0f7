traffic:
  - reduce: {group: 1, op: max, type: i32, sources: 3, elements: 4, start: 0us}
  - reduce: {group: 2, op: max, type: u32, sources: 3, elements: 4, start: 10us}
  - reduce: {group: 3, op: max, type: i64, sources: 3, elements: 4, start: 20us}
  - reduce: {group: 4, op: max, type: u64, sources: 3, elements: 4, start: 30us}
  - reduce: {group: 5, op: max, type: f32, sources: 3, elements: 4, start: 40us}
  - reduce: {group: 6, op: max, type: f16, sources: 3, elements: 4, start: 50us}
  - reduce: {group: 7, op: max, type: bf16, sources: 3, elements: 4, start: 60us}
  - reduce: {group: 8, op: max, type: f64, sources: 3, elements: 4, start: 70us}
  - reduce: {group: 9, op: max, type: i32, sources: 2, values: {by_source: [[-3, -9], [-7, -1]]}, start: 80us}
