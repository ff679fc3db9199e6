package shop;

import report.Export;

public class Main {
    public static void main(String[] args) {
        System.out.println(Export.header("item", "price"));
    }
}
